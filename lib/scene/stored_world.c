#include "scene/stored_world.h"

#include <stdlib.h>

// clang-format off
static const sb_schema site = SB_SCHEMA(sb_stored_site,
    SB_RECORD("node", sb_stored_site, node, sb_node_schema),
    SB_FIELD("prototype", sb_stored_site, prototype, INDEX),
    SB_FIELD("name", sb_stored_site, name, TEXT),
    SB_FIELD("span", sb_stored_site, span, F32),
    SB_FIELD("reach_m", sb_stored_site, reach_m, F64));

const sb_schema sb_stored_sites_schema = SB_SCHEMA(sb_stored_sites,
    SB_RECORDS("sites", sb_stored_sites, sites, site));

const sb_schema sb_stored_cell_schema = SB_SCHEMA(sb_stored_cell,
    SB_BLOB("sites", sb_stored_cell, sites));

static const sb_schema stand_in = SB_SCHEMA(sb_stand_in,
    SB_FIELD("cell", sb_stand_in, cell, U32),
    SB_RECORD("mesh", sb_stand_in, mesh, sb_mesh_schema),
    SB_FIELD("origin", sb_stand_in, origin, F64),
    SB_FIELD("error_m", sb_stand_in, error_m, F64),
    SB_FIELD("from_m", sb_stand_in, from_m, F64));

const sb_schema sb_stored_world_schema = SB_SCHEMA(sb_stored_world,
    SB_RECORD("scene", sb_stored_world, scene, sb_scene_schema),
    SB_RECORDS("prototypes", sb_stored_world, prototypes, sb_placement_schema),
    SB_RECORDS("cells", sb_stored_world, cells, sb_stored_cell_schema),
    SB_BLOB("sights", sb_stored_world, sights),
    SB_BLOB("resident_nodes", sb_stored_world, resident_nodes),
    SB_BLOB("ids", sb_stored_world, ids),
    SB_BLOB("site_nodes", sb_stored_world, site_nodes),
    SB_BLOB("site_placements", sb_stored_world, site_placements),
    SB_FIELD("span_count", sb_stored_world, span_count, U32),
    SB_RECORDS("stand_ins", sb_stored_world, stand_ins, stand_in));
// clang-format on

// ---- References to nodes

static bool refers_to_nodes(const sb_field *field) {
    for (size_t i = 0; field->record && i < field->record->field_count; i++)
        if (refers_to_nodes(&field->record->fields[i]))
            return true;
    if (field->type != SB_FIELD_INDEX && field->type != SB_FIELD_U32)
        return false;
    const char *last_word = strrchr(field->key, '_');
    return strcmp(last_word ? last_word + 1 : field->key, "node") == 0;
}

// A long list that has no such field, as of a network's segments, is not entered.
void sb_visit_nodes(const sb_schema *schema, void *record, sb_node_visitor *visit, void *context) {
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        sb_any_array items = sb_field_items(field, record);
        for (size_t i = 0, count = items.count && refers_to_nodes(field) ? items.count : 0; i < count; i++) {
            void *item = items.at + i * sb_field_item_size(field);
            if (field->record)
                sb_visit_nodes(field->record, item, visit, context);
            else
                visit(context, item);
        }
    }
}

void sb_renumber_node(void *numbers, uint32_t *node) {
    const sb_indices *all = numbers;
    const uint32_t *found = all->count ? bsearch(node, all->at, all->count, sizeof *node, sb_compare_indices) : NULL;
    *node = found ? (uint32_t)(found - all->at) : SB_NONE;
}

// ---- The whole, or its residents

static sb_asset *main_asset(const sb_stored_world *world) {
    return &world->scene.assets.at[world->scene.entries.at[0].asset];
}

const char *sb_stored_world_problem(const sb_stored_world *world) {
    if (!world->scene.entries.count || world->scene.entries.at[0].asset >= world->scene.assets.count)
        return "a world has no asset";
    if (!world->cells.count || world->sights.count != world->cells.count)
        return "a world's cells do not match their bounds";
    if (world->resident_nodes.count != main_asset(world)->nodes.count)
        return "a world's nodes do not match their numbers";
    if (world->site_placements.count > world->site_nodes.count)
        return "a world has more placements than nodes";
    SB_EACH (const sb_stand_in, each, world->stand_ins)
        if (each->cell >= world->cells.count)
            return "a stand-in has no cell";
    return NULL;
}

// One of the main asset's arrays, which is being filled from the cells and then from the residents.
typedef struct interleaving {
    char *items;
    bool *taken;
    uint32_t count;
    size_t size;
} interleaving;

static interleaving interleave(sb_arena *arena, sb_arena *scratch, uint32_t count, size_t size) {
    return (interleaving){sb_alloc(arena, count, size), SB_NEW(scratch, bool, count), count, size};
}

static bool put(interleaving *all, uint32_t number, const void *item) {
    if (number >= all->count || all->taken[number])
        return false;
    all->taken[number] = true;
    memcpy(all->items + number * all->size, item, all->size);
    return true;
}

// `array` is an SB_ARRAY of the residents, and becomes the whole.
static void fill_gaps(interleaving *all, void *array) {
    sb_any_array residents;
    memcpy(&residents, array, sizeof residents);
    for (uint32_t number = 0, i = 0; number < all->count && i < residents.count; number++)
        i += put(all, number, residents.at + i * all->size);
    memcpy(array, &(sb_any_array){.at = all->items, .count = all->count}, sizeof residents);
}

struct sb_world_joiner {
    sb_stored_world *world;
    sb_arena *scratch;
    interleaving nodes, placements, spans;
    uint32_t next_node, next_placement; // in the world's lists of numbers
    bool failed;
};

static bool join_site(sb_world_joiner *j, const sb_stored_site *stored) {
    const sb_stored_world *world = j->world;
    if (j->next_node == world->site_nodes.count)
        return false;
    uint32_t node = world->site_nodes.at[j->next_node++];
    if (!put(&j->nodes, node, &stored->node))
        return false;
    if (stored->prototype == SB_NONE)
        return true;
    if (stored->prototype >= world->prototypes.count || j->next_placement == world->site_placements.count)
        return false;
    uint32_t number = world->site_placements.at[j->next_placement++];
    sb_placement placement = world->prototypes.at[stored->prototype];
    placement.name = stored->name ? stored->name : stored->node.name;
    placement.node = node;
    put(&j->spans, number, &stored->span); // the later placements may have none
    return put(&j->placements, number, &placement);
}

sb_world_joiner *sb_stored_world_begin_join(sb_stored_world *world) {
    const sb_asset *asset = main_asset(world);
    sb_arena *arena = world->scene.arena, *scratch = sb_arena_child(arena);
    uint32_t placements = asset->placements.count + world->site_placements.count;
    sb_world_joiner j = {
        .world = world,
        .scratch = scratch,
        .nodes = interleave(arena, scratch, asset->nodes.count + world->site_nodes.count, sizeof(sb_node)),
        .placements = interleave(arena, scratch, placements, sizeof(sb_placement)),
        .spans = interleave(arena, scratch, SB_MIN(world->span_count, placements), sizeof(sb_track_span)),
    };
    return sb_clone(scratch, &j, 1, sizeof j);
}

bool sb_stored_world_join(sb_world_joiner *j, const sb_stored_sites *cell) {
    SB_EACH (const sb_stored_site, stored, cell->sites)
        j->failed = j->failed || !join_site(j, stored);
    return !j->failed;
}

bool sb_stored_world_end_join(sb_world_joiner *j) {
    sb_asset *asset = main_asset(j->world);
    fill_gaps(&j->nodes, &asset->nodes);
    fill_gaps(&j->placements, &asset->placements);
    fill_gaps(&j->spans, &asset->line.spans);
    bool fits = !j->failed && j->next_node == j->world->site_nodes.count &&
                j->next_placement == j->world->site_placements.count;
    sb_arena_free(j->scratch);
    return fits;
}

void sb_stored_world_compact(sb_stored_world *world) {
    sb_arena *arena = world->scene.arena;
    sb_asset *asset = main_asset(world);
    sb_visit_nodes(&sb_asset_schema, asset, sb_renumber_node, &world->resident_nodes);
    SB_EACH (sb_node, node, asset->nodes)
        sb_renumber_node(&world->resident_nodes, &node->parent);
    asset->machine_nodes = world->resident_nodes;
    asset->line.spans.count = SB_MIN(asset->line.spans.count, asset->placements.count);

    sb_node hidden = {.name = "cells",
                      .parent = SB_NONE,
                      .mesh = SB_NONE,
                      .rest = SB_AFFINE_IDENTITY,
                      .hidden = true,
                      .state = SB_NONE};
    uint32_t node = SB_PUSH(arena, &asset->nodes, hidden);
    SB_EACH (sb_placement, prototype, world->prototypes) {
        prototype->node = node;
        SB_PUSH(arena, &asset->placements, *prototype);
    }
}
