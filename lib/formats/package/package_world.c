#include "formats/package/package_world.h"

#include "scene/encode.h"

typedef struct splitter {
    sb_arena *arena;
    const sb_asset *whole;
    const sb_cutting *cutting;
    sb_stored_world world;
    bool *in_cell; // for each node
} splitter;

static sb_stored_site store_site(splitter *s, const sb_site *site) {
    sb_stored_site stored = {.node = s->whole->nodes.at[site->node],
                             .prototype = SB_NONE,
                             .reach_m = site->reach_m < SB_ANY_DISTANCE ? site->reach_m : 0};
    s->in_cell[site->node] = true;
    SB_PUSH(s->arena, &s->world.site_nodes, site->node);
    if (site->placement == SB_NONE)
        return stored;
    SB_PUSH(s->arena, &s->world.site_placements, site->placement);
    const char *name = s->whole->placements.at[site->placement].name;
    stored.name = strcmp(name, stored.node.name) == 0 ? NULL : name;
    stored.prototype = s->cutting->prototype_of[site->placement];
    if (site->placement < s->whole->line.spans.count)
        stored.span = s->whole->line.spans.at[site->placement];
    return stored;
}

static void store_cells(splitter *s) {
    sb_stored_sites stored = {0};
    sb_writer out = {.arena = s->arena};
    SB_EACH (const sb_cell, cell, s->cutting->cells) {
        stored.sites.count = out.bytes.count = 0;
        for (uint32_t i = 0; i < cell->count; i++)
            SB_PUSH(s->arena, &stored.sites, store_site(s, &s->cutting->sites.at[cell->first + i]));
        sb_encode(&out, &sb_stored_sites_schema, &stored, NULL);
        sb_bytes bytes = sb_bytes_of(sb_clone(s->arena, out.bytes.at, out.bytes.count, 1), out.bytes.count);
        SB_PUSH(s->arena, &s->world.cells, (sb_stored_cell){bytes});
    }
    s->world.sights.at = s->cutting->sights.at;
    s->world.sights.count = s->cutting->sights.count;
}

// The id in the whole model of the first child of each of its asset instances, and the asset of each.
typedef struct expansion {
    sb_indices first_children, assets;
} expansion;

static expansion expand(sb_arena *arena, const sb_scene *scene) {
    expansion e = {0};
    SB_PUSH(arena, &e.assets, scene->entries.at[0].asset);
    for (uint32_t id = 0; id < e.assets.count; id++) {
        SB_PUSH(arena, &e.first_children, e.assets.count);
        SB_EACH (const sb_placement, placement, scene->assets.at[e.assets.at[id]].placements)
            SB_PUSH(arena, &e.assets, placement->asset);
    }
    return e;
}

// The ids of the main asset and of its residents and prototypes are listed already.
static void list_inner_ids(splitter *s, const sb_scene *scene) {
    sb_arena *scratch = sb_arena_child(s->arena);
    expansion whole = expand(scratch, scene);
    for (uint32_t i = 1; i < s->world.ids.count; i++) {
        uint32_t id = s->world.ids.at[i];
        for (uint32_t p = 0; p < scene->assets.at[whole.assets.at[id]].placements.count; p++)
            SB_PUSH(s->arena, &s->world.ids, whole.first_children.at[id] + p);
    }
    sb_arena_free(scratch);
}

static sb_asset residents_of(splitter *s) {
    const sb_asset *whole = s->whole;
    sb_asset kept = *whole;
    kept.nodes = (sb_asset){0}.nodes;
    kept.placements = (sb_asset){0}.placements;
    kept.line.spans = (sb_line){0}.spans;
    for (uint32_t n = 0; n < whole->nodes.count; n++) {
        if (s->in_cell[n])
            continue;
        SB_PUSH(s->arena, &kept.nodes, whole->nodes.at[n]);
        SB_PUSH(s->arena, &s->world.resident_nodes, n);
    }
    for (uint32_t p = 0; p < whole->placements.count; p++) {
        if (s->in_cell[whole->placements.at[p].node])
            continue;
        SB_PUSH(s->arena, &kept.placements, whole->placements.at[p]);
        SB_PUSH(s->arena, &s->world.ids, 1 + p);
        if (p < whole->line.spans.count)
            SB_PUSH(s->arena, &kept.line.spans, whole->line.spans.at[p]);
    }
    return kept;
}

sb_stored_world sb_split_world(sb_scene *scene) {
    sb_asset *asset = &scene->assets.at[scene->entries.at[0].asset];
    splitter s = {
        .arena = scene->arena,
        .whole = asset,
        .cutting = asset->cutting,
        .world = {.scene = *scene, .span_count = asset->line.spans.count, .stand_ins = asset->cutting->stand_ins},
        .in_cell = SB_NEW(scene->arena, bool, asset->nodes.count)};
    store_cells(&s);
    SB_PUSH(s.arena, &s.world.ids, 0);
    sb_asset residents = residents_of(&s);
    SB_EACH (const uint32_t, first, s.cutting->prototypes) {
        SB_PUSH(s.arena, &s.world.prototypes, asset->placements.at[*first]);
        SB_LAST(s.world.prototypes).node = SB_NONE;
        SB_PUSH(s.arena, &s.world.ids, 1 + *first);
    }
    list_inner_ids(&s, scene);
    *asset = residents;
    return s.world;
}
