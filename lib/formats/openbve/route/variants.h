// What a route asks of its objects: their size, and copies with other textures or stretched between two rails.
#pragma once

#include "formats/openbve/route/route.h"

// Whether the asset is only nodes and their meshes.
bool sb_route_is_static(const sb_route *route, uint32_t asset);

// The bounds of an asset at rest, with all that it places.
sb_box sb_route_bounds(sb_route *route, uint32_t asset);

// A material override for a copy of an object. Its night image is dropped.
typedef struct sb_route_override {
    const uint32_t *images; // for the object's parts in order; the last serves all that follow
    uint32_t image_count;
    bool glows; // it is added to the picture, and fades as the camera comes near
} sb_route_override;

// Adds a static asset's nodes below `parent`, which may be SB_NONE. `override` is optional.
void sb_route_copy_object(const sb_route *route, sb_builder *builder, uint32_t parent, uint32_t asset,
                          const sb_route_override *override);

// The infill of a platform or a crack, reaching to a rail that is so far to the right at each end of the block.
// Returns `asset` itself if its shape does not allow that. Equal requests share one copy. Returns SB_NONE
// after reporting a limit.
uint32_t sb_route_stretched(sb_route *route, uint32_t asset, double near_gap_m, double far_gap_m);
