// A mesh as Blender edits it: polygons over shared points. Modifiers work on this, before it is cut into triangles.
#pragma once

#include "base/arena.h"
#include "base/geometry.h"
#include "simbake/runtime.h"

typedef struct sb_blend_corner {
    uint32_t point;
    float values[5]; // the texture coordinates, and then red, green and blue from 0 to 255
    float crease;    // of the edge to the next corner, from 0 to 1
} sb_blend_corner;
enum { SB_BLEND_UV = 0, SB_BLEND_COLOR = 2 };

typedef struct sb_blend_face {
    uint32_t first, count; // at least three corners
    uint32_t material;     // the scene's
    bool smooth;
} sb_blend_face;

// A point is a row of numbers: its position, an offset for each shape key, and a weight for each joint. A mean of rows
// is a row again, so shape keys and skins pass through every modifier.
typedef struct sb_blend_mesh {
    sb_arena *arena;
    uint32_t shapes, joints;
    SB_ARRAY(float) rows;
    SB_ARRAY(sb_blend_corner) corners;
    SB_ARRAY(sb_blend_face) faces;
    double sharp_rad; // if above 0, smooth faces that meet at a larger angle keep an edge between them
    bool painted;     // the corners' colours count
} sb_blend_mesh;

static inline uint32_t sb_blend_row_width(const sb_blend_mesh *mesh) {
    return 3 + 3 * mesh->shapes + mesh->joints;
}
static inline uint32_t sb_blend_point_count(const sb_blend_mesh *mesh) {
    return mesh->rows.count / sb_blend_row_width(mesh);
}
static inline float *sb_blend_row(const sb_blend_mesh *mesh, uint32_t point) {
    return mesh->rows.at + (size_t)point * sb_blend_row_width(mesh);
}
static inline float *sb_blend_offset(const sb_blend_mesh *mesh, uint32_t point, uint32_t shape) {
    return sb_blend_row(mesh, point) + 3 + (size_t)3 * shape;
}
static inline float *sb_blend_weights(const sb_blend_mesh *mesh, uint32_t point) {
    return sb_blend_offset(mesh, point, mesh->shapes);
}
// The corner so many places round a face.
static inline sb_blend_corner *sb_blend_corner_of(const sb_blend_mesh *mesh, const sb_blend_face *face,
                                                  uint32_t place) {
    return &mesh->corners.at[face->first + place % face->count];
}

// mesh.c
// Adds points whose numbers are all 0, and returns the first.
uint32_t sb_blend_add_points(sb_blend_mesh *mesh, uint32_t count);
// Stores a position or an offset, cut to a size whose square is still a float.
void sb_blend_store(float out[3], sb_vec3 v);
sb_box sb_blend_mesh_box(const sb_blend_mesh *mesh);
// Reflects the mesh by `mirror`, and joins points that lie within `tolerance` of their images. `joints` says whose
// weight each joint's becomes, and `flips` which texture coordinates are mirrored.
void sb_blend_mirror(sb_blend_mesh *mesh, const sb_affine *mirror, double tolerance, const uint32_t *joints,
                     const bool flips[2]);
// Makes `count` copies in all, each a `step` on from the last, and joins points of neighbours within `tolerance`.
void sb_blend_repeat(sb_blend_mesh *mesh, const sb_affine *step, uint32_t count, double tolerance);

// subdivide.c
// Cuts each face into a quad for each corner. With `smooth` the points move as Catmull and Clark say.
void sb_blend_subdivide(sb_blend_mesh *mesh, bool smooth);

// triangles.c
// The mesh for the scene, in `arena`, without names. `steps` is as for sb_polygon_cut().
sb_mesh sb_blend_triangles(sb_arena *arena, const sb_blend_mesh *mesh, uint64_t *steps);
