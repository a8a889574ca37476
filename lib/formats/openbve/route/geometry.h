// Where a route's blocks, rails and objects lie.
#pragma once

#include "formats/openbve/route/route.h"

// Works out a block's start and heading from the one before it, which is NULL for the first.
void sb_route_lay_block(const sb_route *route, sb_route_block *block, const sb_route_block *before);
// The frame that objects on rail 0 stand in.
sb_affine sb_route_block_frame(const sb_route_block *block);
// Works out each block's start, heading and height, once all of them are closed.
void sb_route_lay_track(sb_route *route);

// Rail 0 at the end of a block, which is where the next one starts.
sb_vec3 sb_route_block_end(const sb_route *route, const sb_route_block *block);
// The direction of rail 0, at unit length, where its heading is so.
sb_vec3 sb_route_direction(const sb_route_block *block, double heading_rad);
// The two ends of a piece of a side rail, which runs straight between them.
void sb_route_piece_ends(const sb_route *route, const sb_route_piece *piece, sb_vec3 ends[2]);

// Items of one piece are mostly neighbours, so this remembers the last piece's frame. Start from {.piece = SB_NONE}.
typedef struct sb_route_frame {
    uint32_t piece;
    sb_affine axes;
} sb_route_frame;

// An item's transform, in the scene's space.
sb_affine sb_route_item_transform(const sb_route *route, const sb_route_item *item, sb_route_frame *last);
