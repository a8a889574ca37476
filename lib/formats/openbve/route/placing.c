#include "formats/openbve/route/placing.h"

#include "builder/formula_build.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/geometry.h"
#include "formats/openbve/route/variants.h"

#define OWN_SECTION (-1.0)

typedef struct placer {
    sb_route *route;
    sb_network *network;
    sb_builder *builder;
    uint32_t first_aspect;
    sb_map names;              // of the placements that have signals
    const char **static_names; // by asset, for those that have none
} placer;

static bool reads(const placer *p, uint32_t asset, const char *input) {
    return sb_signal_in(p->builder, asset, sb_str_of(input)) != NULL;
}

// The placement gets `own`, until the route's input of the same name is moved from its initial value: then that holds
// for every object at once.
static void bind_unless_set(const placer *p, uint32_t placement, sb_signal input, sb_formula own) {
    sb_arena *arena = p->builder->arena;
    if (!reads(p, p->builder->asset.placements.at[placement].asset, input.name))
        return;
    sb_formula shared = sb_formula_signal(arena, sb_network_control(p->network, input));
    sb_formula is_unset = sb_formula_binary(arena, shared, SB_OP_EQUAL, sb_formula_number(arena, input.initial));
    sb_bind(p->builder, placement, input.name, sb_formula_if(arena, is_unset, own, shared));
}

static void bind_section(const placer *p, uint32_t placement, const sb_route_item *item) {
    static const sb_signal input = {
        .name = "section", .initial = OWN_SECTION, .control = SB_CONTROL_STEPS, .min = OWN_SECTION, .max = 5};
    sb_arena *arena = p->builder->arena;
    bool has_section = item->section && item->section <= p->route->line.sections.count;
    bind_unless_set(p, placement, input,
                    has_section ? sb_formula_signal(arena, p->first_aspect + item->section - 1)
                                : sb_formula_number(arena, 0));
}

// The train passes an object at its track position, however far from the line it stands.
static void bind_distances(const placer *p, uint32_t placement, const sb_route_item *item) {
    static const char *const names[] = {"distance", "trackDistance", "playerDistance", "playerTrackDistance"};
    sb_network *network = p->network;
    const sb_placement *placed = &p->builder->asset.placements.at[placement];
    bool wanted = false;
    for (size_t i = 0; i < SB_COUNT(names); i++)
        wanted |= reads(p, placed->asset, names[i]);
    if (!wanted)
        return;
    sb_traffic_post post = {.position = p->builder->asset.nodes.at[placed->node].rest.origin};
    post.distance = sb_network_variable(network, placed->name, "distance", SB_TRAFFIC_NO_TRAIN_M);
    post.track_distance = sb_network_variable(network, placed->name, "trackDistance", SB_TRAFFIC_NO_TRAIN_M);
    sb_traffic_mark mark = {.post = SB_PUSH(network->arena, &network->data.posts, post),
                            .segment = p->route->pieces.at[item->piece].block};
    mark.along_m = item->position_m - sb_route_block_start(p->route, mark.segment);
    SB_PUSH(network->arena, &network->data.marks, mark);
    for (size_t i = 0; i < SB_COUNT(names); i++) {
        sb_signal input = {
            .name = names[i], .unit = "m", .initial = SB_TRAFFIC_NO_TRAIN_M, .min = i % 2 ? -500 : 0, .max = 500};
        bind_unless_set(p, placement, input,
                        sb_formula_signal(p->builder->arena, i % 2 ? post.track_distance : post.distance));
    }
}

static uint32_t asset_for(sb_route *route, const sb_route_item *item) {
    if (!item->stretched)
        return item->asset;
    const sb_route_piece *own = &route->pieces.at[item->piece], *other = &route->pieces.at[item->other_piece];
    return sb_route_stretched(route, item->asset, other->start.x - own->start.x, other->end.x - own->end.x);
}

// How far along the track the simulator takes an object to reach: over its block, and perhaps as far as its bounds do.
static sb_track_span span_of(sb_route *route, const sb_route_item *item, uint32_t asset, const sb_affine *transform) {
    uint32_t block = route->pieces.at[item->piece].block;
    double from_m = sb_route_block_start(route, block), to_m = from_m + route->block_m;
    sb_box box = sb_route_bounds(route, asset);
    if (route->visibility == SB_SEEN_BY_DISTANCE || sb_box_is_empty(&box))
        return (sb_track_span){0};
    if (route->visibility == SB_SEEN_BY_EXTENT || !sb_route_is_static(route, asset)) {
        sb_vec3 forward = sb_bve_flip(route->blocks.at[block].forward), half = sb_scale(sb_sub(box.max, box.min), 0.5);
        sb_vec3 along = {sb_dot(transform->x, forward), sb_dot(transform->y, forward), sb_dot(transform->z, forward)};
        double middle_m = item->position_m + sb_dot(sb_add(box.min, half), along);
        double reach_m = fabs(half.x * along.x) + fabs(half.y * along.y) + fabs(half.z * along.z);
        from_m = fmin(from_m - route->block_m, middle_m - reach_m);
        to_m = fmax(to_m + route->block_m, middle_m + reach_m);
    }
    return (sb_track_span){.from_m = (float)fmax(from_m, -FLT_MAX), .to_m = (float)fmin(to_m, FLT_MAX)};
}

// An object that has signals needs a name of its own, to reach them by. The others share their asset's, which must not
// hide one of those, as crossing.csv would hide crossing.animated.
static void name_static_assets(placer *p) {
    const sb_scene *scene = p->builder->scene;
    sb_map taken = {.arena = p->route->arena, .ignore_case = true};
    SB_EACH (const sb_asset, asset, scene->assets)
        if (asset->signals.count)
            sb_map_put(&taken, sb_str_of(asset->name), 1);
    p->static_names = SB_NEW(p->route->arena, const char *, scene->assets.count);
    for (uint32_t i = 0; i < scene->assets.count; i++) {
        const char *name = scene->assets.at[i].name;
        bool hides = sb_map_get(&taken, sb_str_of(name)) != SB_NONE;
        p->static_names[i] = hides ? sb_sprintf(scene->arena, "%s_static", name) : name;
    }
}

static void place(placer *p, const sb_route_item *item, uint32_t asset, const sb_affine *transform) {
    sb_builder *builder = p->builder;
    const sb_asset *placed = &builder->scene->assets.at[asset];
    const char *name =
        placed->signals.count ? sb_unique_name(builder->arena, &p->names, placed->name) : p->static_names[item->asset];
    sb_node node = {.name = name, .parent = SB_NONE, .mesh = SB_NONE, .rest = *transform, .state = SB_NONE};
    sb_placement placement = {
        .name = name, .node = SB_PUSH(builder->arena, &builder->asset.nodes, node), .asset = asset};
    uint32_t index = SB_PUSH(builder->arena, &builder->asset.placements, placement);
    if (placed->signals.count) {
        bind_section(p, index, item);
        bind_distances(p, index, item);
    }
}

bool sb_route_add_placements(sb_route *route, sb_network *network, uint32_t first_aspect) {
    sb_builder *builder = network->builder;
    placer p = {.route = route,
                .network = network,
                .builder = builder,
                .first_aspect = first_aspect,
                .names = {.arena = route->arena, .ignore_case = true}};
    SB_EACH (const sb_node, node, builder->asset.nodes)
        sb_map_put(&p.names, sb_str_of(node->name), 1);
    name_static_assets(&p);
    SB_RESERVE(builder->arena, &builder->asset.nodes, route->items.count);
    SB_RESERVE(builder->arena, &builder->asset.placements, route->items.count);
    sb_line *line = &builder->asset.line;
    SB_RESERVE(builder->arena, &line->spans, builder->asset.placements.count + route->items.count);
    while (line->spans.count < builder->asset.placements.count) // the train's
        SB_PUSH(builder->arena, &line->spans, (sb_track_span){0});
    sb_route_frame frame = {.piece = SB_NONE};
    SB_EACH (const sb_route_item, item, route->items) {
        uint32_t asset = asset_for(route, item);
        if (asset == SB_NONE)
            return false;
        sb_affine transform = sb_route_item_transform(route, item, &frame);
        place(&p, item, asset, &transform);
        SB_PUSH(builder->arena, &line->spans, span_of(route, item, asset, &transform));
    }
    return true;
}
