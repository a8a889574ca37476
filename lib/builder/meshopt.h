// Welding, ordering, simplifying and compressing. This is the one place that calls meshoptimizer.
#pragma once

#include "base/bytes.h"
#include "scene/scene.h"

// Returns a copy in which equal vertices are merged and unused ones dropped, in order of first use. Faces keep their
// order. `tags` is NULL, or a number for each vertex; vertices with different tags are not merged.
sb_mesh sb_mesh_weld(sb_arena *arena, const sb_mesh *mesh, const uint32_t *tags);

// Numbers the corners of a list of triangles from 0, in order, so that those whose first `key_bytes` are equal share a
// number. Returns how many numbers there are.
uint32_t sb_number_corners(sb_arena *scratch, const sb_vertex *corners, uint32_t count, size_t key_bytes,
                           uint32_t *numbers);
// Joins the equal corners of a list of triangles, in place, and returns the vertex of each in `arena`. In a very long
// list, equal corners that lie far apart may stay separate. `threads` is 0 for one a core.
sb_indices sb_weld_corners(sb_arena *arena, sb_vertex *corners, uint32_t *count, uint32_t threads);

// Reorders triangles, in place, so that a GPU transforms fewer vertices again.
void sb_order_for_cache(sb_arena *scratch, uint32_t *indices, uint32_t index_count, uint32_t vertex_count);
// The vertices that a typical GPU would transform, for each triangle: from 0.5 to 3.
double sb_cache_misses(sb_arena *scratch, const uint32_t *indices, uint32_t index_count, uint32_t vertex_count);

// About `share` of the triangles, in their old order, unless that would move the surface by more than `most_error`,
// a share of the mesh's size. `error` gets how far it has moved, as estimated, in the mesh's units.
sb_indices sb_simplify_triangles(sb_arena *arena, const sb_mesh *mesh, sb_indices triangles, double share,
                                 double most_error, double *error);

// ---- The codecs of glTF's EXT_meshopt_compression

typedef enum sb_meshopt_mode { SB_MESHOPT_ATTRIBUTES, SB_MESHOPT_TRIANGLES, SB_MESHOPT_INDICES } sb_meshopt_mode;
typedef enum sb_meshopt_filter {
    SB_MESHOPT_UNFILTERED,
    SB_MESHOPT_OCTAHEDRAL,
    SB_MESHOPT_QUATERNION,
    SB_MESHOPT_EXPONENTIAL,
} sb_meshopt_filter;

typedef struct sb_meshopt_layout {
    sb_meshopt_mode mode;
    sb_meshopt_filter filter;
    uint32_t count, stride; // of the items once they are decoded
} sb_meshopt_layout;

// Whether the codecs allow the layout, and so many encoded bytes could hold it.
bool sb_meshopt_fits(const sb_meshopt_layout *layout, size_t encoded_size);
// The layout fits. Returns false, and leaves `bytes` alone, if the data is damaged.
bool sb_meshopt_decode(sb_arena *arena, const sb_meshopt_layout *layout, sb_bytes encoded, sb_bytes *bytes);
// The layout fits, and has no filter.
sb_bytes sb_meshopt_encode(sb_arena *arena, const sb_meshopt_layout *layout, sb_bytes items);
