#include "meshes.h"

#include "simbake/base/map.h"

// A part with more triangles than this has them sorted in runs.
#define MOST_FACES 512U

// ---- Preparing

static sb_vec3 corner_of(const sb_mesh *mesh, uint32_t index) {
    return sb_vec3_load(mesh->vertices.at[mesh->indices.at[index]].position);
}

static sb_vec3 normal_of(const sb_mesh *mesh, uint32_t first_index) {
    sb_vec3 a = corner_of(mesh, first_index);
    sb_vec3 area = sb_cross(sb_sub(corner_of(mesh, first_index + 1), a), sb_sub(corner_of(mesh, first_index + 2), a));
    return sb_unit_or(area, (sb_vec3){0});
}

// A plane and its opposite are one. The odd constants keep the planes that authors like off the borders between bits.
static void add_plane(plane_set *planes, sb_vec3 corner, sb_vec3 normal) {
    double slant = fabs(sb_dot(normal, (sb_vec3){7.31, 17.77, 29.13}));
    double offset = sb_clamp(fabs(sb_dot(normal, corner)) * 500 + 0.37, 0, 1e9);
    uint32_t bit = ((uint32_t)offset * 64 + (uint32_t)slant) * 2654435761U >> 23;
    planes->bits[bit / 64] |= (uint64_t)1 << bit % 64;
}

static prepared_part prepare_part(const sb_mesh *mesh, const sb_part *part) {
    prepared_part made = {.box = SB_BOX_EMPTY};
    for (uint32_t i = 0; i < part->index_count; i++) {
        sb_vec3 corner = corner_of(mesh, part->first_index + i);
        sb_box_add(&made.box, corner);
        if (part->primitive == SB_TRIANGLES && i % 3 == 0)
            add_plane(&made.planes, corner, normal_of(mesh, part->first_index + i));
    }
    if (part->primitive != SB_TRIANGLES) // a line may lie in any plane
        memset(&made.planes, 0xFF, sizeof made.planes);
    return made;
}

static prepared_mesh *prepare(sb_arena *arena, const sb_mesh *mesh) {
    const sb_stream *second_uvs = sb_mesh_stream(mesh, SB_ATTRIBUTE_UV, 1);
    prepared_mesh *made = SB_NEW(arena, prepared_mesh, 1);
    *made = (prepared_mesh){.arena = arena,
                            .mesh = *mesh,
                            .second_uvs = second_uvs ? second_uvs->values.at : NULL,
                            .box = mesh->indices.count ? sb_mesh_box(mesh) : (sb_box){.min.x = 0},
                            .parts = SB_NEW(arena, prepared_part, mesh->parts.count)};
    sb_map firsts = {.arena = arena};
    for (uint32_t i = 0; i < mesh->parts.count; i++) {
        made->parts[i] = prepare_part(mesh, &mesh->parts.at[i]);
        uint32_t *first = sb_map_slot(&firsts, SB_KEY(mesh->parts.at[i].material));
        made->parts[i].first_of_material = *first = SB_MIN(*first, i);
    }
    return made;
}

meshes meshes_new(sb_arena *arena, const sb_model *model) {
    return (meshes){arena, model, SB_NEW(arena, prepared_mesh *, sb_model_describe(model).meshes)};
}

prepared_mesh *meshes_get(meshes *all, sb_arena *scratch, sb_instance *instance, const sb_draw *draw) {
    const sb_mesh *mesh = sb_model_mesh(all->model, draw->mesh);
    if (mesh->streams.count && sb_model_deforms(all->model, draw->node)) {
        sb_mesh copy = *mesh;
        SB_UNSHARE(scratch, &copy.vertices);
        sb_instance_deform(instance, draw->node, copy.vertices.at);
        prepared_mesh *made = prepare(scratch, &copy);
        made->deformed = true;
        return made;
    }
    if (!all->at[draw->mesh])
        all->at[draw->mesh] = prepare(sb_arena_child(all->arena), mesh);
    return all->at[draw->mesh];
}

void meshes_forget(meshes *all, uint32_t index) {
    if (all->at[index])
        sb_arena_free(all->at[index]->arena);
    all->at[index] = NULL;
}

// ---- Faces

static bool lies_in(const face *plane, sb_vec3 corner, sb_vec3 normal) {
    sb_vec3 own = sb_vec3_load(plane->normal);
    return sb_dot(own, normal) > 0.9999 && fabs(sb_dot(own, sb_sub(corner, sb_vec3_load(plane->corner)))) < 1e-4;
}

const faces *mesh_faces(prepared_mesh *prepared, uint32_t part_index) {
    faces *found = &prepared->parts[part_index].faces;
    if (found->count)
        return found;
    const sb_mesh *mesh = &prepared->mesh;
    const sb_part *part = &mesh->parts.at[part_index];
    for (uint32_t i = part->first_index; i < part->first_index + part->index_count; i += 3) {
        sb_vec3 corner = corner_of(mesh, i), normal = normal_of(mesh, i);
        bool coplanar = found->count && lies_in(&SB_LAST(*found), corner, normal);
        if (coplanar || (found->count && SB_LAST(*found).index_count < part->index_count / MOST_FACES)) {
            SB_LAST(*found).flat &= coplanar;
        } else {
            SB_PUSH(prepared->arena, found, (face){.first_index = i, .flat = true, .box = SB_BOX_EMPTY});
            sb_vec3_store(SB_LAST(*found).corner, corner);
            sb_vec3_store(SB_LAST(*found).normal, normal);
        }
        SB_LAST(*found).index_count += 3;
        for (uint32_t k = 0; k < 3; k++)
            sb_box_add(&SB_LAST(*found).box, corner_of(mesh, i + k));
    }
    return found;
}

// ---- On the GPU

GLuint vertex_array_new(sb_arena *arena, const opengl *gl, GLuint *buffer) {
    GLuint name = gl_new(arena, gl, A_VERTEX_ARRAY);
    *buffer = gl_new(arena, gl, A_BUFFER);
    gl->BindVertexArray(name);
    gl->BindBuffer(GL_ARRAY_BUFFER, *buffer);
    gl_attribute(gl, 0, 3, GL_FLOAT, sizeof(gpu_vertex), offsetof(sb_vertex, position));
    gl_attribute(gl, 1, 3, GL_FLOAT, sizeof(gpu_vertex), offsetof(sb_vertex, normal));
    gl_attribute(gl, 2, 2, GL_FLOAT, sizeof(gpu_vertex), offsetof(sb_vertex, uv));
    gl_attribute(gl, 3, 4, GL_UNSIGNED_BYTE, sizeof(gpu_vertex), offsetof(gpu_vertex, color));
    gl_attribute(gl, 4, 3, GL_FLOAT, sizeof(gpu_vertex), offsetof(gpu_vertex, second_uv));
    return name;
}

void mesh_bind(prepared_mesh *prepared, const opengl *gl) {
    if (prepared->vertex_array) {
        gl->BindVertexArray(prepared->vertex_array);
        return;
    }
    const sb_mesh *mesh = &prepared->mesh;
    sb_arena *scratch = sb_arena_child(prepared->arena);
    gpu_vertex *vertices = sb_alloc_raw(scratch, mesh->vertices.count, sizeof *vertices);
    for (uint32_t i = 0; i < mesh->vertices.count; i++)
        vertices[i] = mesh_vertex(prepared, i, 0);
    GLuint buffer;
    prepared->vertex_array = vertex_array_new(prepared->arena, gl, &buffer);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(mesh->vertices.count * sizeof *vertices), vertices, GL_STATIC_DRAW);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, gl_new(prepared->arena, gl, A_BUFFER));
    gl->BufferData(GL_ELEMENT_ARRAY_BUFFER, (GLsizeiptr)(mesh->indices.count * sizeof(uint32_t)), mesh->indices.at,
                   GL_STATIC_DRAW);
    sb_arena_free(scratch);
}
