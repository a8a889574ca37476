// Building and reshaping meshes.
#pragma once

#include "runtime/content.h"

// Makes the indices added since the last part into a part, or into more of that part if nothing tells them apart.
void sb_mesh_close_part(sb_arena *arena, sb_mesh *mesh, sb_primitive primitive, uint32_t material);

// Moves the vertices, in place. The faces are left as they are.
void sb_mesh_transform(sb_mesh *mesh, const sb_affine *transform);
// Turns every triangle round, in place.
void sb_mesh_reverse(sb_mesh *mesh);
