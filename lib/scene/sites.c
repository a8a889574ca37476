// Finds an asset's sites, and how far each can be seen.
#include "scene/cells.h"

// Distances are compared in floating point, so a reach is rounded up by this factor.
#define ROUNDED_UP (1 + 1e-9)

// Nothing is drawn beyond `far_m` from points that lie within `offset` of the asset's origin, in the asset's units.
typedef struct range {
    double far_m, offset;
} range;

static const range unlimited = {.far_m = SB_ANY_DISTANCE};

typedef struct ranged_node {
    range limit;    // from its own range, or an ancestor's
    double offset;  // the furthest that its origin is from the asset's
    double stretch; // the largest scale from its units to the asset's
    bool travels, scales;
} ranged_node;

// A billboard drops its scale, so no scale counts as less than 1.
static double stretch_of(const sb_node *node) {
    return fmax(sb_affine_stretch(&node->rest), 1);
}

static range nearer(range a, range b) {
    return b.far_m < a.far_m && b.offset < SB_ANY_DISTANCE ? b : a;
}

static range further(range a, range b) {
    return (range){.far_m = fmax(a.far_m, b.far_m), .offset = fmax(a.offset, b.offset)};
}

static const ranged_node *range_nodes(sb_arena *scratch, const sb_asset *asset) {
    ranged_node *nodes = SB_NEW(scratch, ranged_node, asset->nodes.count);
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->channel == SB_CHANNEL_MOVE || driver->channel == SB_CHANNEL_KEYED_MOVE)
            nodes[driver->node].travels = true;
        else if (driver->channel == SB_CHANNEL_SCALE)
            nodes[driver->node].scales = true;
    }
    const ranged_node origin = {.limit = unlimited, .stretch = 1};
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        const ranged_node *parent = node->parent == SB_NONE ? &origin : &nodes[node->parent];
        ranged_node *own = &nodes[n];
        own->offset = own->travels ? SB_ANY_DISTANCE : parent->offset + parent->stretch * sb_length(node->rest.origin);
        own->stretch = own->scales ? SB_ANY_DISTANCE : fmin(parent->stretch * stretch_of(node), SB_ANY_DISTANCE);
        own->limit = node->hidden ? (range){0} : parent->limit;
        if (node->far_m > 0)
            own->limit = nearer(own->limit, (range){node->far_m, node->own_distance ? own->offset : 0});
    }
    return nodes;
}

// A placement that is told its distance may show from anywhere.
static range placed_range(const sb_scene *scene, const range *ranges, const sb_placement *placement) {
    SB_EACH (const sb_binding, binding, placement->bindings)
        if (scene->assets.at[placement->asset].signals.at[binding->signal].measure == SB_MEASURE_DISTANCE)
            return unlimited;
    return ranges[placement->asset];
}

// The assets that this one places are in `ranges` already.
static range asset_range(sb_arena *scratch, const sb_scene *scene, const range *ranges, const sb_asset *asset) {
    const ranged_node *nodes = range_nodes(scratch, asset);
    range whole = {0};
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        if (asset->nodes.at[n].mesh != SB_NONE)
            whole = further(whole, nodes[n].limit);
    SB_EACH (const sb_placement, placement, asset->placements) {
        const ranged_node *node = &nodes[placement->node];
        range placed = placed_range(scene, ranges, placement);
        placed.offset = node->offset + node->stretch * placed.offset;
        whole = further(whole, nearer(node->limit, placed));
    }
    return whole;
}

#define NOT_A_SITE (SB_NONE - 1)

// For each node: the placement on it, SB_NONE, or NOT_A_SITE.
static const uint32_t *find_occupants(sb_arena *scratch, const sb_asset *asset) {
    uint32_t *occupants = SB_NEW(scratch, uint32_t, asset->nodes.count);
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        occupants[n] = node->parent != SB_NONE || node->hidden || node->facing ? NOT_A_SITE : SB_NONE;
        if (node->parent != SB_NONE)
            occupants[node->parent] = NOT_A_SITE;
    }
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->node != SB_NONE)
            occupants[driver->node] = NOT_A_SITE;
    for (uint32_t p = 0; p < asset->placements.count; p++) {
        uint32_t n = asset->placements.at[p].node;
        occupants[n] = occupants[n] == SB_NONE && asset->nodes.at[n].mesh == SB_NONE ? p : NOT_A_SITE;
    }
    return occupants;
}

static sb_site site_at(const sb_scene *scene, const range *ranges, const sb_asset *asset, uint32_t n, uint32_t p) {
    const sb_node *node = &asset->nodes.at[n];
    range placed = p == SB_NONE ? unlimited : placed_range(scene, ranges, &asset->placements.at[p]);
    double reach_m = placed.far_m + (placed.offset > 0 ? stretch_of(node) * placed.offset : 0);
    if (node->own_distance && node->far_m > 0)
        reach_m = fmin(reach_m, node->far_m);
    sb_track_span span = p < asset->line.spans.count ? asset->line.spans.at[p] : SB_ANY_SPAN;
    return (sb_site){.node = n,
                     .placement = p,
                     .origin = node->rest.origin,
                     .reach_m = fmin(reach_m * ROUNDED_UP, SB_ANY_DISTANCE),
                     .span = sb_span_or_any(span)};
}

sb_sites sb_find_sites(sb_arena *arena, const sb_scene *scene, uint32_t index) {
    sb_arena *scratch = sb_arena_child(arena);
    range *ranges = SB_NEW(scratch, range, index);
    for (uint32_t a = 0; a < index; a++)
        ranges[a] = asset_range(scratch, scene, ranges, &scene->assets.at[a]);
    const sb_asset *asset = &scene->assets.at[index];
    const uint32_t *occupants = find_occupants(scratch, asset);
    sb_sites sites = {0};
    for (uint32_t n = 0; n < asset->nodes.count; n++)
        if (occupants[n] != NOT_A_SITE && (occupants[n] != SB_NONE || asset->nodes.at[n].mesh != SB_NONE))
            SB_PUSH(arena, &sites, site_at(scene, ranges, asset, n, occupants[n]));
    sb_arena_free(scratch);
    return sites;
}
