// Reads back what write_extras.c kept. The file may have been through an editor since, so nodes may have been moved,
// renamed, deleted or duplicated. It is also untrusted, so each asset is validated before it is used.
#include "formats/gltf/reader.h"

#include "formats/gltf/records.h"
#include "scene/stored.h"

#include <stdlib.h>

static void refuse(gltf_reader *r, const char *owner, const char *problem) {
    if (!r->failed)
        sb_import_refuse(r->importer, SB_DIAG_DAMAGED, r->where,
                         "extras.simbake of '%s' is wrong (%s); --option extras=off reads the file without it", owner,
                         problem);
    r->failed = true;
}

// With `with_formulas`, the asset's signals and curves are known.
static void take(gltf_reader *r, gltf_assembly *a, const sb_datum *object, const sb_schema *schema, void *record,
                 bool with_formulas) {
    sb_field_reader reader = {r->scene->arena, with_formulas ? &a->builder : NULL, r->diags, r->where};
    sb_take_fields(&reader, object, schema, record);
    if (reader.fault)
        refuse(r, a->builder.asset.name, sb_sprintf(r->arena, "in '%s'", reader.fault));
}

// ---- Order

static void rank(gltf_reader *r, gltf_ranks *ranks, uint32_t index, const sb_datum *item, uint32_t copy) {
    while (ranks->count <= index)
        SB_PUSH(r->arena, ranks, (gltf_rank){-1, ranks->count});
    ranks->at[index].order = (int64_t)copy << 32 | sb_gltf_index(sb_datum_get(item, "order"));
}

static int compare_ranks(const void *left, const void *right) {
    const gltf_rank *a = left, *b = right;
    return a->order != b->order ? (a->order > b->order) - (a->order < b->order)
                                : (a->index > b->index) - (a->index < b->index);
}

static void put_in_order(gltf_reader *r, gltf_ranks *ranks, void *items, uint32_t count, size_t size) {
    if (!ranks->count)
        return;
    while (ranks->count < count)
        SB_PUSH(r->arena, ranks, (gltf_rank){-1, ranks->count});
    qsort(ranks->at, count, sizeof *ranks->at, compare_ranks);
    const char *before = sb_clone(r->arena, items, count, size);
    for (size_t i = 0; i < count; i++)
        memcpy((char *)items + i * size, before + ranks->at[i].index * size, size);
}

// ---- Drivers and views

static void add_drivers(gltf_reader *r, gltf_assembly *a, const sb_datum *drivers, uint32_t node) {
    sb_asset *asset = &a->builder.asset;
    // The drivers of a duplicated node go after all the others, in groups of their own.
    uint32_t first_order = sb_gltf_index(sb_datum_get(sb_datum_item(drivers, 0), "order"));
    uint32_t copy = drivers && sb_map_get(&a->driver_orders, SB_KEY(first_order)) != SB_NONE ? ++a->duplicates : 0;
    uint32_t last_group = SB_NONE;
    if (drivers)
        sb_map_put(&a->driver_orders, SB_KEY(first_order), 0);

    for (size_t i = 0; i < sb_datum_count(drivers); i++) {
        sb_driver driver = {0};
        take(r, a, sb_datum_item(drivers, i), sb_asset_item_schema("drivers"), &driver, true);
        driver.node = node;
        if (copy && driver.group < asset->groups.count) {
            sb_group group = asset->groups.at[driver.group];
            if (driver.group != last_group)
                SB_PUSH(a->builder.arena, &asset->groups, group);
            last_group = driver.group;
            driver.group = asset->groups.count - 1;
        }
        rank(r, &a->drivers, SB_PUSH(a->builder.arena, &asset->drivers, driver), sb_datum_item(drivers, i), copy);
    }
}

static void add_views(gltf_reader *r, gltf_assembly *a, const sb_datum *views, uint32_t node) {
    for (size_t i = 0; i < sb_datum_count(views); i++) {
        sb_view view = {0};
        take(r, a, sb_datum_item(views, i), sb_asset_item_schema("views"), &view, false);
        view.node = node;
        rank(r, &a->views, SB_PUSH(a->builder.arena, &a->builder.asset.views, view), sb_datum_item(views, i), 0);
    }
}

// ---- Assets

// Formulas name signals, and signals have formulas, so the asset is read twice: without formulas, and then with them.
static void take_asset(gltf_reader *r, gltf_assembly *a, const sb_datum *json) {
    sb_asset bare = {0}, whole = {0}, *asset = &a->builder.asset;
    take(r, a, json, &sb_asset_schema, &bare, false);
    asset->name = bare.name ? bare.name : asset->name;
    asset->curves = bare.curves;
    for (uint32_t i = 0; i < bare.signals.count && !r->failed; i++) {
        const sb_signal *signal = &bare.signals.at[i];
        if (!signal->name || (signal->family != SB_NONE && signal->family >= i) ||
            sb_declare(&a->builder, *signal) != i)
            refuse(r, asset->name, "in 'signals'");
        else
            asset->signals.at[i] = *signal;
    }
    if (r->failed)
        return;
    take(r, a, json, &sb_asset_schema, &whole, true);
    for (uint32_t i = 0; i < whole.signals.count; i++) {
        asset->signals.at[i].follows = whole.signals.at[i].follows;
        asset->signals.at[i].tie = whole.signals.at[i].tie;
    }

    whole.name = asset->name;
    whole.signals = asset->signals;
    whole.nodes.count = whole.drivers.count = whole.emitters.count = whole.views.count = whole.placements.count = 0;
    whole.line.backgrounds.count = 0; // the file has no image for them
    *asset = whole;
}

gltf_assembly sb_gltf_begin_asset(gltf_reader *r, const char *name, const sb_datum *ours) {
    gltf_assembly a = {.builder = sb_builder_begin(r->scene, name),
                       .driver_orders = {.arena = r->arena},
                       .nodes_read = {.arena = r->arena}};
    if (!ours)
        return a;
    take_asset(r, &a, sb_datum_get(ours, "asset"));
    add_drivers(r, &a, sb_datum_get(ours, "drivers"), SB_NONE);

    const sb_datum *ids = sb_datum_get(ours, "ids");
    r->ids += ids ? sb_gltf_index(ids) : 0;
    if (r->ids > SB_LIMIT_NODES)
        refuse(r, name, "in 'ids'");
    a.id_count = ids && !r->failed ? sb_gltf_index(ids) : 0;
    a.id_taken = SB_NEW(r->arena, bool, a.id_count);
    for (uint32_t i = 0; i < a.id_count; i++)
        sb_add_node(&a.builder, "removed", SB_NONE);
    return a;
}

// A state that was moved away from its object is shown all the time.
static void release_strays(gltf_reader *r, sb_asset *asset) {
    bool *picks = SB_NEW(r->arena, bool, asset->nodes.count);
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->channel == SB_CHANNEL_STATE && driver->node != SB_NONE)
            picks[driver->node] = true;
    SB_EACH (sb_node, node, asset->nodes)
        if (node->parent == SB_NONE || !picks[node->parent])
            node->state = SB_NONE;
}

uint32_t sb_gltf_finish_asset(gltf_reader *r, gltf_assembly *a) {
    sb_asset *asset = &a->builder.asset;
    if (r->failed)
        return SB_NONE;
    sb_gltf_bind_skins(r, a);
    put_in_order(r, &a->drivers, asset->drivers.at, asset->drivers.count, sizeof(sb_driver));
    put_in_order(r, &a->views, asset->views.at, asset->views.count, sizeof(sb_view));
    put_in_order(r, &a->placements, asset->placements.at, asset->placements.count, sizeof(sb_placement));
    release_strays(r, asset);
    asset->interior &= asset->views.count > 0;

    sb_asset_from_stored(a->builder.arena, asset);
    const char *problem = sb_asset_validate(r->arena, r->scene, asset);
    if (problem)
        refuse(r, asset->name, problem);
    return problem ? SB_NONE : sb_builder_finish(&a->builder);
}

// ---- Nodes and placements

// Gives the node the index by which machines refer to it, if that is still possible; otherwise a new one.
static uint32_t claim_place(gltf_assembly *a, const gltf_node *node, const char *name, uint32_t parent) {
    uint32_t id = sb_gltf_index(sb_datum_get(node->ours, "id")), added = sb_add_node(&a->builder, name, parent);
    if (id >= a->id_count || a->id_taken[id] || (parent != SB_NONE && parent >= id))
        return added;
    a->id_taken[id] = true;
    a->builder.asset.nodes.at[id] = a->builder.asset.nodes.at[--a->builder.asset.nodes.count];
    return id;
}

uint32_t sb_gltf_add_node(gltf_reader *r, gltf_assembly *a, const gltf_node *node, const char *name, uint32_t parent) {
    uint32_t index = claim_place(a, node, name, parent);
    sb_node *added = &a->builder.asset.nodes.at[index], kept = {0};
    added->rest = node->local;
    added->hidden = sb_datum_is(sb_gltf_at(node->json, "extensions/KHR_node_visibility/visible"), SB_JSON_FALSE);
    if (!node->ours)
        return index;

    take(r, a, node->ours, sb_asset_item_schema("nodes"), &kept, true);
    kept.rest = sb_gltf_rest(r, node);
    kept.name = kept.name ? kept.name : added->name;
    kept.parent = parent;
    kept.mesh = SB_NONE;
    kept.joints = added->joints;
    *added = kept;
    add_drivers(r, a, sb_datum_get(node->ours, "drivers"), index);
    add_views(r, a, sb_datum_get(node->ours, "views"), index);
    return index;
}

void sb_gltf_add_placement(gltf_reader *r, gltf_assembly *a, const sb_datum *ours, uint32_t node, uint32_t asset) {
    const sb_datum *json = sb_datum_get(ours, "placement");
    sb_placement kept = {0};
    take(r, a, json, sb_asset_item_schema("placements"), &kept, true);
    uint32_t index =
        sb_add_placement(&a->builder, kept.name ? kept.name : a->builder.asset.nodes.at[node].name, node, asset);
    a->builder.asset.placements.at[index].bindings = kept.bindings;
    rank(r, &a->placements, index, json, 0);
}
