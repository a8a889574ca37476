// Building, reshaping and measuring meshes.
#pragma once

#include "scene/scene.h"

// Makes the indices added since the last part into a new part, or extends the last part if it has the same primitive
// and material.
void sb_mesh_close_part(sb_arena *arena, sb_mesh *mesh, sb_primitive primitive, uint32_t material);

// Reverses the winding of every triangle, in place.
void sb_mesh_reverse(sb_mesh *mesh);

// The distance from the origin to the furthest vertex.
double sb_mesh_radius(const sb_mesh *mesh);
