// The processing that the simulator gives triangles as it loads them, and the data that it expects precomputed.
#pragma once

#include "scene/scene.h"

// The numbers are OpenGL's, and so E3D's.
typedef enum sb_mz_topology { SB_MZ_LIST = 4, SB_MZ_STRIP, SB_MZ_FAN } sb_mz_topology;

uint32_t sb_mz_triangle_count(sb_mz_topology topology, uint32_t vertex_count);
// The indices of the corners of one triangle of a list, strip or fan, counter-clockwise.
void sb_mz_triangle_corners(sb_mz_topology topology, uint32_t triangle, uint32_t corners[3]);

// A triangle's normal, not normalised. It is zero if the triangle is degenerate.
sb_vec3 sb_mz_face_normal(const sb_vertex *a, const sb_vertex *b, const sb_vertex *c);

// These give a normal to each corner that has none: the first for a triangle in no smoothing group, the second for all
// the others. `masks` has the smoothing groups of each triangle. No position may hold a negative zero.
void sb_mz_shade_flat(sb_vertex corners[3], sb_vec3 face_normal);
void sb_mz_smooth(sb_arena *scratch, sb_vertex *corners, const uint32_t *masks, uint32_t triangle_count);
// Brings normals to unit length. A vertex without one gets that of its first face, or else points up.
void sb_mz_mend_normals(sb_mesh *mesh, sb_primitive primitive);

typedef struct sb_mz_tangent {
    sb_vec3 along_u;
    double handedness; // 1 or -1
} sb_mz_tangent;

// A tangent for each vertex, as the indexed form of T3D and an E3D's `VNT2` hold them.
sb_mz_tangent *sb_mz_tangents(sb_arena *arena, const sb_mesh *mesh, sb_primitive primitive);
