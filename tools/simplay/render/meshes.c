#include "meshes.h"

// Each face may cost a draw call, so a part with more triangles than this has them sorted in runs.
#define MOST_FACES 512U

typedef struct gpu_vertex {
    sb_vertex vertex;
    sb_rgba color;
} gpu_vertex;

static void interleave(const sb_mesh *mesh, gpu_vertex *out) {
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        out[i] = (gpu_vertex){.vertex = mesh->vertices.at[i],
                              .color = mesh->colors.count ? mesh->colors.at[i] : (sb_rgba){255, 255, 255, 255}};
}

// Few models have a second set of texture coordinates, so it has a buffer of its own.
static void upload_second_uvs(meshes *all) {
    bool any = false;
    SB_EACH (const sb_mesh, mesh, all->list)
        any |= sb_mesh_stream(mesh, SB_ATTRIBUTE_UV, 1) != NULL;
    if (!any)
        return;
    sb_arena *scratch = sb_arena_child(all->arena);
    SB_ARRAY(float) uvs = {0};
    SB_EACH (const sb_mesh, mesh, all->list) {
        const sb_stream *own = sb_mesh_stream(mesh, SB_ATTRIBUTE_UV, 1);
        for (size_t v = 0; v < mesh->vertices.count; v++)
            memcpy(SB_EXTEND(scratch, &uvs, 2), own ? own->values.at + 2 * v : mesh->vertices.at[v].uv,
                   sizeof(float[2]));
    }
    all->gl->BindBuffer(GL_ARRAY_BUFFER, gl_new(all->arena, all->gl, A_BUFFER));
    all->gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(uvs.count * sizeof(float)), uvs.at, GL_STATIC_DRAW);
    gl_attribute(all->gl, AT_SECOND_UV, 2, GL_FLOAT, sizeof(float[2]), 0);
    sb_arena_free(scratch);
}

static void upload_vertices(meshes *all) {
    const opengl *gl = all->gl;
    sb_arena *scratch = sb_arena_child(all->arena);
    SB_ARRAY(gpu_vertex) vertices = {0};
    SB_EACH (const sb_mesh, mesh, all->list)
        interleave(mesh, SB_EXTEND(scratch, &vertices, mesh->vertices.count));
    all->vertices = gl_new(all->arena, gl, A_BUFFER);
    gl->BindBuffer(GL_ARRAY_BUFFER, all->vertices);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(vertices.count * sizeof(gpu_vertex)), vertices.at, GL_STATIC_DRAW);
    gl_attribute(gl, AT_POSITION, 3, GL_FLOAT, sizeof(gpu_vertex), offsetof(sb_vertex, position));
    gl_attribute(gl, AT_NORMAL, 3, GL_FLOAT, sizeof(gpu_vertex), offsetof(sb_vertex, normal));
    gl_attribute(gl, AT_UV, 2, GL_FLOAT, sizeof(gpu_vertex), offsetof(sb_vertex, uv));
    gl_attribute(gl, AT_COLOR, 4, GL_UNSIGNED_BYTE, sizeof(gpu_vertex), offsetof(gpu_vertex, color));
    sb_arena_free(scratch);
}

static void write_edges(const sb_mesh *mesh, uint32_t first_vertex, uint32_t *out) {
    memset(out, 0, 2 * sizeof *out * mesh->indices.count);
    SB_EACH (const sb_part, part, mesh->parts) {
        const uint32_t *corners = mesh->indices.at + part->first_index;
        for (size_t i = 0; part->primitive == SB_TRIANGLES && i < part->index_count; i++) {
            out[2 * (part->first_index + i)] = first_vertex + corners[i];
            out[2 * (part->first_index + i) + 1] = first_vertex + corners[i % 3 == 2 ? i - 2 : i + 1];
        }
    }
}

// OpenGL ES 3.0 has no base vertex, so each mesh's is added here.
static GLuint upload_indices(meshes *all, bool edges) {
    sb_arena *scratch = sb_arena_child(all->arena);
    sb_indices indices = {0};
    uint32_t first_vertex = 0;
    SB_EACH (const sb_mesh, mesh, all->list) {
        size_t count = (size_t)mesh->indices.count * (edges ? 2 : 1);
        uint32_t *out = SB_EXTEND(scratch, &indices, count);
        if (edges)
            write_edges(mesh, first_vertex, out);
        else
            for (size_t i = 0; i < count; i++)
                out[i] = first_vertex + mesh->indices.at[i];
        first_vertex += mesh->vertices.count;
    }
    GLuint buffer = gl_new(all->arena, all->gl, A_BUFFER);
    all->gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
    all->gl->BufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(indices.count * sizeof *indices.at), indices.at,
                        GL_STATIC_DRAW);
    sb_arena_free(scratch);
    return buffer;
}

static void measure(gpu_mesh *placed, const sb_mesh *mesh) {
    sb_box box = mesh->indices.count ? sb_mesh_box(mesh) : (sb_box){0};
    placed->centre = sb_lerp(box.min, box.max, 0.5);
    placed->half_size = sb_scale(sb_sub(box.max, box.min), 0.5);
}

static void list_meshes(meshes *all, const sb_model *model) {
    bool has_streams = false;
    const sb_mesh *mesh;
    for (uint32_t i = 0; (mesh = sb_model_mesh(model, i)); i++) {
        SB_PUSH(all->arena, &all->list, *mesh);
        has_streams |= mesh->streams.count;
    }
    for (uint32_t node = 0; has_streams && node < sb_model_node_count(model); node++) {
        if (!sb_model_deforms(model, node))
            continue;
        sb_mesh copy = *sb_model_mesh(model, sb_model_describe_node(model, node).mesh);
        SB_UNSHARE(all->arena, &copy.vertices);
        sb_map_put(&all->deformed, SB_KEY(node), SB_PUSH(all->arena, &all->list, copy));
    }
}

meshes meshes_upload(sb_arena *arena, const opengl *gl, const sb_model *model) {
    meshes all = {.arena = arena, .gl = gl, .deformed = {.arena = arena}};
    list_meshes(&all, model);
    all.at = SB_NEW(arena, gpu_mesh, all.list.count);
    for (uint32_t i = 0, first_vertex = 0, first_index = 0; i < all.list.count; i++) {
        const sb_mesh *mesh = &all.list.at[i];
        all.at[i] = (gpu_mesh){.first_vertex = first_vertex,
                               .first_index = first_index,
                               .part_faces = SB_NEW(arena, faces, mesh->parts.count)};
        measure(&all.at[i], mesh);
        first_vertex += mesh->vertices.count;
        first_index += mesh->indices.count;
    }
    all.vertex_array = gl_new(arena, gl, A_VERTEX_ARRAY);
    gl->BindVertexArray(all.vertex_array);
    upload_vertices(&all);
    upload_second_uvs(&all);
    all.indices = upload_indices(&all, false);
    return all;
}

void meshes_deform(meshes *all, sb_instance *instance, sb_draw *draw) {
    uint32_t copy = all->deformed.count ? sb_map_get(&all->deformed, SB_KEY(draw->node)) : SB_NONE;
    if (copy == SB_NONE)
        return;
    sb_mesh *mesh = &all->list.at[copy];
    sb_instance_deform(instance, draw->node, mesh->vertices.at);
    measure(&all->at[copy], mesh);
    for (uint32_t part = 0; part < mesh->parts.count; part++)
        all->at[copy].part_faces[part].count = 0;
    draw->mesh = copy;

    sb_arena *scratch = sb_arena_child(all->arena);
    gpu_vertex *vertices = sb_alloc_raw(scratch, mesh->vertices.count, sizeof *vertices);
    interleave(mesh, vertices);
    all->gl->BindBuffer(GL_ARRAY_BUFFER, all->vertices);
    all->gl->BufferSubData(GL_ARRAY_BUFFER, (GLintptr)(all->at[copy].first_vertex * sizeof *vertices),
                           (GLsizeiptr)(mesh->vertices.count * sizeof *vertices), vertices);
    sb_arena_free(scratch);
}

void meshes_bind(meshes *all, bool edges) {
    all->gl->BindVertexArray(all->vertex_array);
    if (edges && !all->edges)
        all->edges = upload_indices(all, true);
    all->gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, edges ? all->edges : all->indices);
}

// ---- Faces

static sb_vec3 corner_of(const sb_mesh *mesh, uint32_t index) {
    return sb_vec3_load(mesh->vertices.at[mesh->indices.at[index]].position);
}

static bool lies_in(const face *plane, sb_vec3 corner, sb_vec3 normal) {
    sb_vec3 own = sb_vec3_load(plane->normal);
    return sb_dot(own, normal) > 0.9999 && fabs(sb_dot(own, sb_sub(corner, sb_vec3_load(plane->corner)))) < 1e-4;
}

const faces *meshes_faces(meshes *all, uint32_t mesh_index, uint32_t part_index) {
    faces *found = &all->at[mesh_index].part_faces[part_index];
    if (found->count)
        return found;
    const sb_mesh *mesh = &all->list.at[mesh_index];
    const sb_part *part = &mesh->parts.at[part_index];
    for (uint32_t i = part->first_index; i < part->first_index + part->index_count; i += 3) {
        sb_vec3 a = corner_of(mesh, i);
        sb_vec3 area = sb_cross(sb_sub(corner_of(mesh, i + 1), a), sb_sub(corner_of(mesh, i + 2), a));
        sb_vec3 normal = sb_unit_or(area, (sb_vec3){0});
        face *last = found->count ? &SB_LAST(*found) : NULL;
        if (last && (last->index_count < part->index_count / MOST_FACES || lies_in(last, a, normal))) {
            last->index_count += 3;
            continue;
        }
        face next = {.first_index = i, .index_count = 3};
        sb_vec3_store(next.corner, a);
        sb_vec3_store(next.normal, normal);
        SB_PUSH(all->arena, found, next);
    }
    return found;
}
