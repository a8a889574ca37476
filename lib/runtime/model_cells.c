#include "private/model_cells.h"

#include "private/node.h"

// An asset instance that measures the camera from an origin that moves needs its pose at every step.
static const bool *find_always_posed(sb_arena *scratch, const sb_model *model) {
    bool *posed = SB_NEW(scratch, bool, model->placed.count);
    for (uint32_t id = model->placed.count; --id;) {
        const sb_asset_instance *placed = &model->placed.at[id];
        posed[id] |= placed->changes & SB_CHANGES_TRANSFORM && placed->compiled->measures;
        posed[placed->parent] |= posed[id];
    }
    return posed;
}

static sb_sites sites_seen_from_nearby(sb_arena *scratch, const sb_model *model) {
    const bool *always_posed = find_always_posed(scratch, model);
    uint32_t root = (uint32_t)(sb_model_asset(model) - model->scene->assets.at);
    sb_sites sites = sb_find_sites(scratch, model->scene, root), kept = {.at = sites.at};
    SB_EACH (const sb_site, site, sites)
        if ((site->reach_m < SB_ANY_DISTANCE || site->span.to_m < FLT_MAX) &&
            (site->placement == SB_NONE || !always_posed[1 + site->placement]))
            kept.at[kept.count++] = *site;
    return kept;
}

static void list_loose_nodes(sb_model *model, sb_model_cells *cells) {
    uint32_t count = sb_model_asset(model)->nodes.count;
    cells->site_of = memset(sb_alloc_raw(model->arena, count, sizeof(uint32_t)), 0xFF, count * sizeof(uint32_t));
    for (uint32_t s = 0; s < cells->cutting.sites.count; s++)
        cells->site_of[cells->cutting.sites.at[s].node] = s;
    for (uint32_t n = 0; n < count; n++) {
        if (cells->site_of[n] != SB_NONE)
            continue;
        if (!n || cells->site_of[n - 1] != SB_NONE)
            SB_PUSH(model->arena, &cells->loose_nodes, (sb_node_run){.first = n});
        SB_LAST(cells->loose_nodes).end = n + 1;
    }
}

// Whatever is posed only on demand may sleep, if it has no memory.
static void put_to_sleep(sb_arena *scratch, sb_model *model, sb_model_cells *cells) {
    sb_map memoryless = {.arena = scratch};
    cells->beats = SB_NEW(model->arena, sb_beats, model->scene->assets.count);
    for (uint32_t id = 1; id < model->placed.count; id++) {
        sb_asset_instance *placed = &model->placed.at[id];
        uint32_t outermost = sb_outermost(model, id);
        if (outermost < cells->first_prototype && cells->site_of[model->placed.at[outermost].anchor] == SB_NONE) {
            SB_PUSH(model->arena, &cells->loose, id);
            continue;
        }
        uint32_t *known = sb_map_slot(&memoryless, SB_KEY(placed->placement->asset));
        if (*known == SB_NONE && (*known = sb_is_memoryless(scratch, placed->compiled)))
            cells->beats[placed->placement->asset] = sb_beats_of(model->arena, placed->compiled->asset);
        placed->sleeps = *known && sb_bindings_are_memoryless(placed->placement);
    }
}

// What runs reads its parent's signals and those that it watches, so those must run too.
static void keep_sources_running(sb_model *model) {
    SB_EACH (const sb_asset_instance, placed, model->placed) {
        for (uint32_t i = 0; i < placed->compiled->watches.count; i++) {
            uint32_t index;
            if (placed->watched[i] != SB_NONE)
                model->placed.at[sb_model_signal_owner(model, placed->watched[i], &index).id].sleeps = false;
        }
    }
    for (uint32_t id = model->placed.count; --id;)
        model->placed.at[model->placed.at[id].parent].sleeps &= model->placed.at[id].sleeps;
}

static void list_running(sb_model *model, sb_model_cells *cells) {
    bool *is_distance = cells->is_distance = SB_NEW(model->arena, bool, model->signal_count);
    for (uint32_t id = 0; id < model->placed.count; id++) {
        const sb_asset_instance *placed = &model->placed.at[id];
        const sb_asset *asset = placed->compiled->asset;
        cells->sleeper_count += placed->sleeps && !placed->parent;
        if (!placed->sleeps && (asset->signals.count || asset->drivers.count || asset->machines.count))
            SB_PUSH(model->arena, &cells->running, id);
        SB_EACH (const sb_signal, signal, asset->signals)
            *is_distance++ = signal->measure == SB_MEASURE_DISTANCE;
    }
}

void sb_model_cut(sb_model *model, uint32_t prototype_count) {
    sb_arena *scratch = sb_arena_child(model->arena);
    sb_sites sites = sites_seen_from_nearby(scratch, model);
    if (sites.count || prototype_count) {
        sb_model_cells *cells = model->cells = SB_NEW(model->arena, sb_model_cells, 1);
        cells->cutting = sb_cut_cells(model->arena, sites);
        cells->tree = sb_cell_tree_of(model->arena, cells->cutting.sights.at, cells->cutting.sights.count);
        cells->first_prototype = 1 + sb_model_asset(model)->placements.count - prototype_count;
        list_loose_nodes(model, cells);
        put_to_sleep(scratch, model, cells);
        keep_sources_running(model);
        list_running(model, cells);
    }
    sb_arena_free(scratch);
}
