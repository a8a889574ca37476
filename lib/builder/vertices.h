// Copying and moving whole vertices, with their colours and streams.
#pragma once

#include "scene/scene.h"
#include "scene/streams.h"

#define SB_WHITE ((sb_rgba){255, 255, 255, 255})

static inline sb_rgba sb_vertex_color(const sb_mesh *mesh, uint32_t vertex) {
    return mesh->colors.count ? mesh->colors.at[vertex] : SB_WHITE;
}
bool sb_mesh_has_vertex_alpha(const sb_mesh *mesh);

// A copy that owns its lists of parts and streams, and borrows the bulk data, which is copied if it ever grows.
sb_mesh sb_mesh_borrow(sb_arena *arena, const sb_mesh *mesh);
// A copy that owns everything but its name.
sb_mesh sb_mesh_clone(sb_arena *arena, const sb_mesh *mesh);

// A mesh of the same name with the listed vertices, in that order, and no indices or parts.
sb_mesh sb_mesh_gather(sb_arena *arena, const sb_mesh *mesh, const uint32_t *vertices, uint32_t count);

// Adds the vertices and parts of `from`, as `transform` places them. The transform must not mirror.
void sb_mesh_append(sb_arena *arena, sb_mesh *to, const sb_mesh *from, const sb_affine *transform);

// Finds a stream, or adds an empty one. The pointer holds until the next is added.
SB_NEVER_NULL sb_stream *sb_mesh_add_stream(sb_arena *arena, sb_mesh *mesh, sb_attribute attribute, uint32_t set);
// Gives neutral values to the vertices that each stream has none for yet, and likewise colours, if there are any.
void sb_mesh_pad(sb_arena *arena, sb_mesh *mesh);
// The same for colours alone, whether there are any or not.
void sb_mesh_pad_colors(sb_arena *arena, sb_mesh *mesh);
