// Joining each mesh's parts by material, so that it takes fewer draw calls.
#pragma once

#include "scene/scene.h"

// Blended parts stay apart, and so do those that would otherwise pass a coplanar face which they overlap.
void sb_group_parts(sb_scene *scene);
// The same for one mesh, given whether each material is blended.
void sb_group_mesh_parts(sb_arena *arena, sb_mesh *mesh, const bool *blended);
