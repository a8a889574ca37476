// How large an asset is once its placements are expanded. A few assets that each place the next twice are small in the
// scene and stand for billions of nodes, so this is asked before anything is expanded.
#pragma once

#include "base/diag.h"
#include "scene/scene.h"

// The counts are doubles, which do not overflow.
typedef struct sb_extent {
    double assets; // itself, and one for each placement below it
    double nodes;  // a placed asset counts for at least one
    double signals, drivers, groups, emitters;
    uint32_t depth; // of placements inside each other
} sb_extent;

// The extents of a scene's first assets, by index. Start from {0}.
typedef SB_ARRAY(sb_extent) sb_extents;

// Extends `known`, in `arena`, as far as `asset`, and returns that asset's extent.
sb_extent sb_asset_extent(sb_arena *arena, sb_extents *known, const sb_scene *scene, uint32_t asset);

// Returns false, with an error at `where`, if the extent is over SB_LIMIT_NODES.
bool sb_extent_check_nodes(const sb_extent *extent, sb_location where, sb_diags *diags);
