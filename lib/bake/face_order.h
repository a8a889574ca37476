// Ordering an opaque part's triangles for the GPU's vertex cache, without changing the picture.
#pragma once

#include "scene/scene.h"

// For each triangle of a list, whether it may overlap another in its plane.
const bool *sb_find_layered_faces(sb_arena *scratch, const sb_vertex *vertices, sb_indices triangles);

// Works in place. Of two coplanar faces that overlap the later is seen, so all such faces go last, in their old order.
// A part that is small, or well ordered already, stays as it is. Returns whether the order changed.
bool sb_order_faces(sb_arena *arena, sb_mesh *mesh, const sb_part *part);
