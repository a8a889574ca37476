#include "scene/extent.h"

// An asset places only those before it, whose extents are known.
static sb_extent measure(const sb_asset *asset, const sb_extents *known) {
    sb_extent whole = {
        .assets = 1,
        .nodes = asset->nodes.count,
        .signals = asset->signals.count,
        .drivers = asset->drivers.count,
        .groups = asset->groups.count,
        .emitters = asset->emitters.count,
    };
    SB_EACH (const sb_placement, placement, asset->placements) {
        assert(placement->asset < known->count && known->at);
        const sb_extent *part = &known->at[placement->asset];
        whole.assets += part->assets;
        whole.nodes += SB_MAX(part->nodes, 1);
        whole.signals += part->signals;
        whole.drivers += part->drivers;
        whole.groups += part->groups;
        whole.emitters += part->emitters;
        whole.depth = SB_MAX(whole.depth, part->depth + 1);
    }
    return whole;
}

sb_extent sb_asset_extent(sb_arena *arena, sb_extents *known, const sb_scene *scene, uint32_t asset) {
    while (known->count <= asset) {
        sb_extent next = measure(&scene->assets.at[known->count], known);
        SB_PUSH(arena, known, next);
    }
    return known->at[asset];
}

bool sb_extent_check_nodes(const sb_extent *extent, sb_location where, sb_diags *diags) {
    return extent->nodes <= SB_LIMIT_NODES ||
           SB_REPORT_LIMIT(diags, where, SB_LIMIT_NODES, "nodes once placements are expanded");
}
