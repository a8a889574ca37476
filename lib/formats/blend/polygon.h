// Cutting a polygon, which may be concave and need not be flat, into triangles.
#pragma once

#include "base/arena.h"
#include "base/geometry.h"

// Newell's, which is right for concave polygons too. It is of unit length.
sb_vec3 sb_polygon_normal(const sb_vec3 *corners, uint32_t count);

// Appends count - 2 triangles, as numbers of corners. `steps` is what a whole file may still spend on concave
// polygons, since each takes quadratic time; once it is 0 they are cut as if they were convex.
void sb_polygon_cut(sb_arena *arena, const sb_vec3 *corners, uint32_t count, uint64_t *steps, sb_indices *triangles);
