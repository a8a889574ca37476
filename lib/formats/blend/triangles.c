// From polygons to the scene's mesh: normals, shared vertices, triangles by material, and the streams that deform it.
#include "formats/blend/mesh.h"

#include "base/map.h"
#include "builder/mesh.h"
#include "builder/vertices.h"
#include "formats/blend/polygon.h"

// A sharp angle is looked for among so many of the faces at a point.
enum { MOST_NEIGHBOURS = 64 };

// This is a map's key, so it has no padding.
typedef struct vertex_key {
    sb_vertex vertex;
    sb_rgba color;
    uint32_t point; // in a mesh that deforms; otherwise 0
} vertex_key;

typedef struct cutter {
    const sb_blend_mesh *from;
    sb_arena *arena, *scratch;
    sb_mesh mesh;
    SB_ARRAY(sb_vec3) positions; // of one face

    uint32_t *face_of, *next_at_point; // for each corner; the second is a list that starts at `last_at_point`
    uint32_t *last_at_point;           // these two hold a corner plus 1
    double *angles;                    // for each corner
    sb_vec3 *face_normals, *point_normals;

    uint32_t *vertex_of;  // for each corner
    sb_indices corner_of; // for each vertex
} cutter;

// `shape` may be SB_NONE.
static void gather(cutter *c, const sb_blend_face *face, uint32_t shape) {
    c->positions.count = 0;
    for (uint32_t i = 0; i < face->count; i++) {
        uint32_t point = sb_blend_corner_of(c->from, face, i)->point;
        sb_vec3 offset = shape == SB_NONE ? (sb_vec3){0} : sb_vec3_load(sb_blend_offset(c->from, point, shape));
        SB_PUSH(c->scratch, &c->positions, sb_add(sb_vec3_load(sb_blend_row(c->from, point)), offset));
    }
}

// ---- Normals

static void survey_corners(cutter *c) {
    for (uint32_t f = 0; f < c->from->faces.count; f++) {
        const sb_blend_face *face = &c->from->faces.at[f];
        gather(c, face, SB_NONE);
        for (uint32_t i = 0, corner = face->first; i < face->count; i++, corner++) {
            const sb_vec3 *p = c->positions.at;
            sb_vec3 on = sb_sub(p[(i + 1) % face->count], p[i]);
            sb_vec3 back = sb_sub(p[(i + face->count - 1) % face->count], p[i]);
            uint32_t *last = &c->last_at_point[c->from->corners.at[corner].point];
            c->angles[corner] = atan2(sb_length(sb_cross(on, back)), sb_dot(on, back));
            c->face_of[corner] = f;
            c->next_at_point[corner] = *last;
            *last = corner + 1;
        }
    }
}

// Each face counts at a point by its angle there.
static void find_normals(cutter *c, uint32_t shape) {
    memset(c->point_normals, 0, sb_blend_point_count(c->from) * sizeof *c->point_normals);
    for (uint32_t f = 0; f < c->from->faces.count; f++) {
        const sb_blend_face *face = &c->from->faces.at[f];
        gather(c, face, shape);
        c->face_normals[f] = sb_polygon_normal(c->positions.at, face->count);
        for (uint32_t corner = face->first; corner < face->first + face->count; corner++) {
            sb_vec3 *sum = &c->point_normals[c->from->corners.at[corner].point];
            *sum = sb_add(*sum, sb_scale(c->face_normals[f], c->angles[corner]));
        }
    }
}

static sb_vec3 normal_at(const cutter *c, uint32_t corner) {
    uint32_t point = c->from->corners.at[corner].point, next = c->last_at_point[point];
    sb_vec3 own = c->face_normals[c->face_of[corner]], sum = {0};
    if (!c->from->faces.at[c->face_of[corner]].smooth)
        return own;
    if (c->from->sharp_rad <= 0)
        return sb_unit_or(c->point_normals[point], own);
    double least = cos(c->from->sharp_rad);
    for (uint32_t n = 0; next && n < MOST_NEIGHBOURS; n++, next = c->next_at_point[next - 1]) {
        sb_vec3 other = c->face_normals[c->face_of[next - 1]];
        if (sb_dot(own, other) >= least)
            sum = sb_add(sum, sb_scale(other, c->angles[next - 1]));
    }
    return sb_unit_or(sum, own);
}

// ---- Vertices and triangles

static void add_vertices(cutter *c) {
    sb_map numbers = {.arena = c->scratch};
    for (uint32_t i = 0; i < c->from->corners.count; i++) {
        const sb_blend_corner *corner = &c->from->corners.at[i];
        const float *uv = corner->values + SB_BLEND_UV, *rgb = corner->values + SB_BLEND_COLOR;
        vertex_key key = {.vertex.uv = {uv[0], uv[1]},
                          .color = {(uint8_t)lrintf(rgb[0]), (uint8_t)lrintf(rgb[1]), (uint8_t)lrintf(rgb[2]), 255},
                          .point = c->from->shapes || c->from->joints ? corner->point : 0};
        memcpy(key.vertex.position, sb_blend_row(c->from, corner->point), sizeof key.vertex.position);
        sb_vec3_store(key.vertex.normal, normal_at(c, i));
        uint32_t *number = sb_map_slot(&numbers, SB_KEY(key));
        if (*number == SB_NONE) {
            *number = SB_PUSH(c->arena, &c->mesh.vertices, key.vertex);
            SB_PUSH(c->scratch, &c->corner_of, i);
            if (c->from->painted)
                SB_PUSH(c->arena, &c->mesh.colors, key.color);
        }
        c->vertex_of[i] = *number;
    }
}

static void add_parts(cutter *c, uint64_t *steps) {
    typedef struct batch {
        uint32_t material;
        sb_indices indices;
    } batch;
    SB_ARRAY(batch) batches = {0};
    sb_map numbers = {.arena = c->scratch};
    sb_indices places = {0};
    SB_EACH (const sb_blend_face, face, c->from->faces) {
        uint32_t *number = sb_map_slot(&numbers, SB_KEY(face->material));
        if (*number == SB_NONE)
            *number = SB_PUSH(c->scratch, &batches, (batch){.material = face->material});
        assert(*number < batches.count);
        gather(c, face, SB_NONE);
        places.count = 0;
        sb_polygon_cut(c->scratch, c->positions.at, face->count, steps, &places);
        SB_EACH (const uint32_t, place, places)
            SB_PUSH(c->scratch, &batches.at[*number].indices, c->vertex_of[face->first + *place]);
    }
    SB_EACH (const batch, b, batches) {
        memcpy(SB_EXTEND(c->arena, &c->mesh.indices, b->indices.count), b->indices.at,
               b->indices.count * sizeof(uint32_t));
        sb_mesh_close_part(c->arena, &c->mesh, SB_TRIANGLES, b->material);
    }
}

// ---- Shape keys and skins

static float *add_stream(cutter *c, sb_attribute attribute, uint32_t set) {
    sb_stream *stream = sb_mesh_add_stream(c->arena, &c->mesh, attribute, set);
    stream->values.count = c->mesh.vertices.count * sb_attributes[attribute].width;
    return stream->values.at = SB_NEW(c->arena, float, stream->values.count);
}

static void add_shape(cutter *c, uint32_t shape) {
    float *positions = add_stream(c, SB_ATTRIBUTE_MORPH_POSITION, shape);
    float *normals = add_stream(c, SB_ATTRIBUTE_MORPH_NORMAL, shape);
    find_normals(c, shape);
    for (size_t v = 0; v < c->corner_of.count; v++) {
        uint32_t corner = c->corner_of.at[v];
        float normal[3];
        sb_vec3_store(normal, normal_at(c, corner));
        memcpy(positions + 3 * v, sb_blend_offset(c->from, c->from->corners.at[corner].point, shape), sizeof normal);
        sb_vec3_store(normals + 3 * v, sb_sub(sb_vec3_load(normal), sb_vec3_load(c->mesh.vertices.at[v].normal)));
    }
}

// Keeps a point's four heaviest joints, heaviest first, with weights that add up to 1.
static void pick_joints(const float *all, uint32_t count, float joints[4], float weights[4]) {
    for (uint32_t joint = 0; joint < count; joint++) {
        uint32_t place = 4;
        while (place && all[joint] > weights[place - 1])
            place--;
        if (place == 4)
            continue;
        memmove(joints + place + 1, joints + place, (3 - place) * sizeof *joints);
        memmove(weights + place + 1, weights + place, (3 - place) * sizeof *weights);
        joints[place] = (float)joint;
        weights[place] = all[joint];
    }
    float sum = weights[0] + weights[1] + weights[2] + weights[3];
    for (uint32_t i = 0; i < 4 && sum > 0; i++)
        weights[i] /= sum;
}

static void add_skin(cutter *c) {
    float *joints = add_stream(c, SB_ATTRIBUTE_JOINTS, 0), *weights = add_stream(c, SB_ATTRIBUTE_WEIGHTS, 0);
    for (size_t v = 0; v < c->corner_of.count; v++)
        pick_joints(sb_blend_weights(c->from, c->from->corners.at[c->corner_of.at[v]].point), c->from->joints,
                    joints + 4 * v, weights + 4 * v);
}

sb_mesh sb_blend_triangles(sb_arena *arena, const sb_blend_mesh *mesh, uint64_t *steps) {
    sb_arena *scratch = sb_arena_child(mesh->arena);
    uint32_t corners = mesh->corners.count, points = sb_blend_point_count(mesh);
    cutter c = {.from = mesh,
                .arena = arena,
                .scratch = scratch,
                .face_of = SB_NEW(scratch, uint32_t, corners),
                .next_at_point = SB_NEW(scratch, uint32_t, corners),
                .last_at_point = SB_NEW(scratch, uint32_t, points),
                .angles = SB_NEW(scratch, double, corners),
                .face_normals = SB_NEW(scratch, sb_vec3, mesh->faces.count),
                .point_normals = SB_NEW(scratch, sb_vec3, points),
                .vertex_of = SB_NEW(scratch, uint32_t, corners)};
    survey_corners(&c);
    find_normals(&c, SB_NONE);
    add_vertices(&c);
    add_parts(&c, steps);
    for (uint32_t shape = 0; shape < mesh->shapes; shape++)
        add_shape(&c, shape);
    if (mesh->joints)
        add_skin(&c);
    sb_arena_free(scratch);
    return c.mesh;
}
