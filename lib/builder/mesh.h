// Building, reshaping and measuring meshes.
#pragma once

#include "scene/scene.h"

// Makes the indices added since the last part into a part, or into more of that part if nothing tells them apart.
void sb_mesh_close_part(sb_arena *arena, sb_mesh *mesh, sb_primitive primitive, uint32_t material);

// Turns every triangle round, in place.
void sb_mesh_reverse(sb_mesh *mesh);

// From the origin to the furthest vertex.
double sb_mesh_radius(const sb_mesh *mesh);
// The most that a transform lengthens anything.
double sb_affine_stretch(const sb_affine *m);
