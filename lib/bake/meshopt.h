// Rounding, welding and simplifying a mesh. This is the one place that calls meshoptimizer.
#pragma once

#include "runtime/content.h"

typedef struct sb_meshopt sb_meshopt;

// Loads the library. Returns NULL with the reason, about `file`, in `diags`.
const sb_meshopt *sb_meshopt_open(sb_arena *arena, const char *file, sb_diags *diags);

// Gives the mesh new vertices whose low bits are zero. None moves further than `slack`, in the mesh's units.
void sb_mesh_round(sb_arena *arena, sb_mesh *mesh, double slack);

// A copy with equal vertices made one and unused ones left out, in the order of their first use. Faces keep their
// order.
sb_mesh sb_mesh_weld(const sb_meshopt *lib, sb_arena *arena, const sb_mesh *mesh);

// A welded copy with about `share` of the triangles, of which there are some; more where seams, open edges or the shape
// allow no fewer. Each part keeps its material, and no texture is stretched across a seam. `error` gets how far the
// surface has moved, as estimated, in the mesh's units.
sb_mesh sb_mesh_simplify(const sb_meshopt *lib, sb_arena *arena, const sb_mesh *mesh, double share, double *error);
