// Cutting up polygons: a face, which may be concave and need not be planar, and flat outlines with holes.
#pragma once

#include "base/arena.h"
#include "base/geometry.h"

// The unit normal by Newell's method, which is right for concave polygons too.
sb_vec3 sb_polygon_normal(const sb_vec3 *corners, uint32_t count);

// Appends count - 2 triangles, as indices into `corners`. Concave polygons take quadratic time, so `steps` is the whole
// file's remaining budget for them; once it is 0 they are triangulated as if they were convex.
void sb_polygon_cut(sb_arena *arena, const sb_vec3 *corners, uint32_t count, uint64_t *steps, sb_indices *triangles);

typedef struct sb_polygon_edge {
    sb_vec3 from, to;
} sb_polygon_edge;
typedef SB_ARRAY(sb_vec3) sb_polygon_corners;

// Covers what closed outlines in the plane z = 0 wind round, holes aside, with level trapezoids. Appends four corners
// for each, anticlockwise. This takes quadratic time too, and stops once `steps` is 0.
void sb_polygon_fill(sb_arena *arena, const sb_polygon_edge *edges, uint32_t count, uint64_t *steps,
                     sb_polygon_corners *quads);
