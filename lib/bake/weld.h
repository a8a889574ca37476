// Rounding and welding a mesh. meshoptimizer can weld too, but takes longer to load than a small package does to make.
#pragma once

#include "scene/scene.h"

// Gives the mesh new vertices whose low bits are zero. None moves further than `slack`, in the mesh's units.
void sb_mesh_round(sb_arena *arena, sb_mesh *mesh, double slack);

// A copy with equal vertices made one and unused ones left out, in the order of their first use. Faces keep their
// order. `tags` is NULL, or a number for each vertex: those with different ones stay apart.
sb_mesh sb_mesh_weld(sb_arena *arena, const sb_mesh *mesh, const uint32_t *tags);
