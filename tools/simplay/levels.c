#include "simplay/levels.h"

#include "simbake/base/map.h"

// A level of detail is numbered after the level of the same asset that ends where it begins.
typedef struct range_end {
    uint64_t asset;
    double distance_m;
} range_end;

static range_end end_at(const sb_model *model, uint32_t node, double distance_m) {
    return (range_end){.asset = sb_model_describe_node(model, node).asset, .distance_m = distance_m};
}

const sb_rgba *level_tints(sb_arena *arena, const sb_model *model) {
    static const sb_rgba unranged = {200, 200, 200, 255};
    static const sb_rgba levels[] = {
        {70, 220, 90, 255}, {70, 150, 255, 255}, {250, 225, 60, 255}, {255, 140, 40, 255}, {245, 60, 60, 255}};
    sb_map nodes_by_end = {.arena = arena};
    for (uint32_t i = 0; i < sb_model_node_count(model); i++) {
        range_end end = end_at(model, i, sb_model_describe_node(model, i).far_m);
        if (end.distance_m > 0)
            sb_map_put(&nodes_by_end, SB_KEY(end), i);
    }

    sb_rgba *tints = SB_NEW(arena, sb_rgba, sb_model_node_count(model));
    for (uint32_t i = 0; i < sb_model_node_count(model); i++) {
        size_t level = 0;
        for (uint32_t at = i;
             at != SB_NONE && sb_model_describe_node(model, at).near_m > 0 && level + 1 < SB_COUNT(levels);) {
            range_end start = end_at(model, at, sb_model_describe_node(model, at).near_m);
            at = sb_map_get(&nodes_by_end, SB_KEY(start));
            level++;
        }
        uint32_t parent = sb_model_parent(model, i);
        bool ranged = level || sb_model_describe_node(model, i).far_m > 0;
        tints[i] = ranged ? levels[level] : parent != SB_NONE ? tints[parent] : unranged;
    }
    return tints;
}
