// Simplifying a mesh.
#pragma once

#include "scene/scene.h"

// Returns a welded copy of a mesh that has triangles, with about `share` of them; more remain where seams, open edges
// or the shape require it. Each part keeps its material, and no texture is stretched across a seam. `error` gets an
// estimate of how far the surface has moved, in the mesh's units.
sb_mesh sb_mesh_simplify(sb_arena *arena, const sb_mesh *mesh, double share, double *error);
