// Simplifying a mesh.
#pragma once

#include "scene/scene.h"

// A welded copy with about `share` of the triangles, of which there are some; more where seams, open edges or the shape
// allow no fewer. Each part keeps its material, and no texture is stretched across a seam. `error` gets how far the
// surface has moved, as estimated, in the mesh's units.
sb_mesh sb_mesh_simplify(sb_arena *arena, const sb_mesh *mesh, double share, double *error);
