// Rounding a mesh, so that it compresses better and nearly equal vertices weld.
#pragma once

#include "scene/scene.h"

// Quantises a mesh: gives it new vertices whose low bits are zero. None moves further than `slack`, in the mesh's
// units.
void sb_mesh_round(sb_arena *arena, sb_mesh *mesh, double slack);
