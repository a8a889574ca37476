// Points, and the modifiers that copy a mesh: Mirror and Array.
#include "formats/blend/mesh.h"

#include "base/map.h"

#define FARTHEST 1e15

uint32_t sb_blend_add_points(sb_blend_mesh *mesh, uint32_t count) {
    uint32_t first = sb_blend_point_count(mesh);
    size_t numbers = (size_t)count * sb_blend_row_width(mesh);
    memset(SB_EXTEND(mesh->arena, &mesh->rows, numbers), 0, numbers * sizeof(float));
    return first;
}

void sb_blend_store(float out[3], sb_vec3 v) {
    sb_vec3_store(out, (sb_vec3){sb_clamp(v.x, -FARTHEST, FARTHEST), sb_clamp(v.y, -FARTHEST, FARTHEST),
                                 sb_clamp(v.z, -FARTHEST, FARTHEST)});
}

static sb_vec3 position_of(const sb_blend_mesh *mesh, uint32_t point) {
    return sb_vec3_load(sb_blend_row(mesh, point));
}

sb_box sb_blend_mesh_box(const sb_blend_mesh *mesh) {
    sb_box box = SB_BOX_EMPTY;
    for (uint32_t point = 0; point < sb_blend_point_count(mesh); point++)
        sb_box_add(&box, position_of(mesh, point));
    return box;
}

static uint32_t copy_point(sb_blend_mesh *mesh, uint32_t point, const sb_affine *m) {
    uint32_t copy = sb_blend_add_points(mesh, 1);
    sb_blend_store(sb_blend_row(mesh, copy), sb_affine_point(m, position_of(mesh, point)));
    for (uint32_t shape = 0; shape < mesh->shapes; shape++)
        sb_blend_store(sb_blend_offset(mesh, copy, shape),
                       sb_affine_vector(m, sb_vec3_load(sb_blend_offset(mesh, point, shape))));
    memcpy(sb_blend_weights(mesh, copy), sb_blend_weights(mesh, point), mesh->joints * sizeof(float));
    return copy;
}

// Copies a face onto the `images` of its points, unless it would lie on itself.
static void copy_face(sb_blend_mesh *mesh, sb_blend_face face, const uint32_t *images, bool reversed) {
    uint32_t first = mesh->corners.count;
    bool moves = false;
    for (uint32_t i = 0; i < face.count; i++) {
        uint32_t place = reversed ? face.count - i : i;
        sb_blend_corner corner = *sb_blend_corner_of(mesh, &face, place);
        corner.crease = sb_blend_corner_of(mesh, &face, place - reversed)->crease;
        moves |= images[corner.point] != corner.point;
        corner.point = images[corner.point];
        SB_PUSH(mesh->arena, &mesh->corners, corner);
    }
    face.first = first;
    if (moves)
        SB_PUSH(mesh->arena, &mesh->faces, face);
    else
        mesh->corners.count = first;
}

void sb_blend_mirror(sb_blend_mesh *mesh, const sb_affine *mirror, double tolerance, const uint32_t *joints,
                     const bool flips[2]) {
    uint32_t points = sb_blend_point_count(mesh), faces = mesh->faces.count, corners = mesh->corners.count;
    uint32_t *images = SB_NEW(mesh->arena, uint32_t, points);
    for (uint32_t point = 0; point < points; point++) {
        sb_vec3 p = position_of(mesh, point), image = sb_affine_point(mirror, p);
        if (sb_length(sb_sub(p, image)) < tolerance) {
            sb_blend_store(sb_blend_row(mesh, point), sb_lerp(p, image, 0.5));
            images[point] = point;
            continue;
        }
        images[point] = copy_point(mesh, point, mirror);
        for (uint32_t joint = 0; joint < mesh->joints; joint++)
            sb_blend_weights(mesh, images[point])[joints[joint]] = sb_blend_weights(mesh, point)[joint];
    }
    for (uint32_t face = 0; face < faces; face++)
        copy_face(mesh, mesh->faces.at[face], images, true);
    for (uint32_t corner = corners; corner < mesh->corners.count; corner++)
        for (uint32_t i = 0; i < 2; i++)
            if (flips[i])
                mesh->corners.at[corner].values[SB_BLEND_UV + i] = 1 - mesh->corners.at[corner].values[SB_BLEND_UV + i];
}

static sb_vec3 cell_of(sb_vec3 p, double size) {
    return (sb_vec3){floor(p.x / size + 0.5), floor(p.y / size + 0.5), floor(p.z / size + 0.5)};
}

// For each point, the one that its next copy falls on, or SB_NONE.
static uint32_t *find_seam(const sb_blend_mesh *mesh, const sb_affine *step, double tolerance) {
    uint32_t points = sb_blend_point_count(mesh), *seam = SB_NEW(mesh->arena, uint32_t, points);
    sb_map cells = {.arena = mesh->arena};
    for (uint32_t point = 0; point < points && tolerance > 0; point++) {
        sb_vec3 cell = cell_of(position_of(mesh, point), tolerance);
        sb_map_put(&cells, SB_KEY(cell), point);
    }
    for (uint32_t point = 0; point < points; point++) {
        sb_vec3 cell = cell_of(sb_affine_point(step, position_of(mesh, point)), tolerance > 0 ? tolerance : 1);
        seam[point] = sb_map_get(&cells, SB_KEY(cell));
    }
    return seam;
}

void sb_blend_repeat(sb_blend_mesh *mesh, const sb_affine *step, uint32_t count, double tolerance) {
    uint32_t points = sb_blend_point_count(mesh), faces = mesh->faces.count;
    const uint32_t *seam = find_seam(mesh, step, tolerance);
    uint32_t *images = SB_NEW(mesh->arena, uint32_t, points), *last = SB_NEW(mesh->arena, uint32_t, points);
    for (uint32_t point = 0; point < points; point++)
        images[point] = point;
    sb_affine place = SB_AFFINE_IDENTITY;
    for (uint32_t copy = 1; copy < count; copy++) {
        place = sb_affine_mul(&place, step);
        memcpy(last, images, points * sizeof *last);
        for (uint32_t point = 0; point < points; point++)
            images[point] = seam[point] == SB_NONE ? copy_point(mesh, point, &place) : last[seam[point]];
        for (uint32_t face = 0; face < faces; face++)
            copy_face(mesh, mesh->faces.at[face], images, false);
    }
}
