// Chooses the sites that go into cells, and finds those that play alike.
#include "bake/cells.h"

#include "analysis/dependencies.h"
#include "base/map.h"
#include "runtime/machine.h"
#include "scene/roles.h"
#include "scene/stored_world.h"

// With fewer, the whole asset is quick to load and to pose, and all its nodes stay within a host's reach.
#define FEWEST_SITES 512U

// ---- What can share a prototype

// Whether a formula may differ between two placements that have the same inputs.
static bool tells_placements_apart(const sb_asset *asset, const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula)
        if (sb_op_names_signal(op) && asset->signals.at[op->index].measure)
            return true;
    return sb_formula_sources(formula) & (SB_READS(RANDOM) | SB_READS(RANDOM_ONCE));
}

static bool is_plain_node(const sb_scene *scene, const sb_node *node) {
    return !node->clicks.count && !node->lamps.count &&
           (node->mesh == SB_NONE || !sb_mesh_deforms(&scene->meshes.at[node->mesh]));
}

static bool has_plain_signals(const sb_asset *asset) {
    SB_EACH (const sb_signal, signal, asset->signals)
        if (signal->role == SB_ROLE_HOVER || tells_placements_apart(asset, &signal->follows) ||
            tells_placements_apart(asset, &signal->tie))
            return false;
    return true;
}

// `shareable` holds the answers for the assets that `parent` may place.
static bool is_shareable_placement(const bool *shareable, const sb_asset *parent, const sb_placement *placement) {
    SB_EACH (const sb_binding, binding, placement->bindings)
        if (tells_placements_apart(parent, &binding->formula))
            return false;
    return shareable[placement->asset];
}

// A host must be able to find each placement that sounds, can be clicked or sat in, or raises events.
static bool is_shareable(const sb_scene *scene, const bool *shareable, const sb_asset *asset) {
    bool is = !asset->machines.count && !asset->emitters.count && !asset->views.count && has_plain_signals(asset);
    SB_EACH (const sb_node, node, asset->nodes)
        is = is && is_plain_node(scene, node);
    SB_EACH (const sb_driver, driver, asset->drivers)
        is = is && !tells_placements_apart(asset, &driver->formula);
    SB_EACH (const sb_placement, placement, asset->placements)
        is = is && is_shareable_placement(shareable, asset, placement);
    return is;
}

// ---- What the rest of the asset refers to

typedef struct node_set {
    bool *has;
    uint32_t count;
} node_set;

static void add_node(void *context, uint32_t *node) { // NOLINT(readability-non-const-parameter): a sb_node_visitor
    node_set *set = context;
    if (*node < set->count)
        set->has[*node] = true;
}

// A watch names a signal as `placement/name`, and a `hover.` input names a node.
static void add_named_nodes(sb_arena *scratch, const sb_asset *asset, node_set *set) {
    sb_map names = {.arena = scratch, .ignore_case = true};
    SB_EACH (const sb_signal, signal, asset->signals) {
        sb_str name = signal->role == SB_ROLE_HOVER ? sb_role_target(sb_str_of(signal->name)) : sb_str_of(signal->name);
        for (size_t i = 0; i <= name.size && (signal->kind == SB_SIGNAL_WATCH || signal->role == SB_ROLE_HOVER); i++)
            if (i == name.size || name.at[i] == '/')
                sb_map_put(&names, sb_str_first(name, i), 0);
    }
    for (uint32_t n = 0; names.count && n < asset->nodes.count; n++)
        set->has[n] |= sb_map_get(&names, sb_str_of(asset->nodes.at[n].name)) != SB_NONE;
    SB_EACH (const sb_placement, placement, asset->placements)
        set->has[placement->node] |= names.count && sb_map_get(&names, sb_str_of(placement->name)) != SB_NONE;
}

static const bool *find_residents(sb_arena *scratch, const sb_asset *asset) {
    node_set set = {SB_NEW(scratch, bool, asset->nodes.count), asset->nodes.count};
    sb_asset rest = *asset;
    rest.placements.count = 0;
    sb_visit_nodes(&sb_asset_schema, &rest, add_node, &set);
    SB_EACH (const sb_machine, machine, asset->machines) {
        sb_problem problem;
        sb_visit_nodes(sb_machine_type_find(machine->kind)->schema,
                       sb_machine_unpack(scratch, machine, asset, &problem), add_node, &set);
    }
    add_named_nodes(scratch, asset, &set);
    return set.has;
}

static sb_sites choose_sites(sb_arena *scratch, const sb_scene *scene, uint32_t index) {
    const sb_asset *asset = &scene->assets.at[index];
    bool *shareable = SB_NEW(scratch, bool, index);
    for (uint32_t a = 0; a < index; a++)
        shareable[a] = is_shareable(scene, shareable, &scene->assets.at[a]);
    const bool *residents = find_residents(scratch, asset);
    sb_sites sites = sb_find_sites(scratch, scene, index), chosen = {.at = sites.at};
    SB_EACH (const sb_site, site, sites)
        if (!residents[site->node] && is_plain_node(scene, &asset->nodes.at[site->node]) &&
            (site->placement == SB_NONE ||
             is_shareable_placement(shareable, asset, &asset->placements.at[site->placement])))
            chosen.at[chosen.count++] = *site;
    return chosen;
}

// ---- Prototypes

// Two placements play alike if these bytes are equal.
static void put_likeness(sb_writer *key, const sb_placement *placement) {
    sb_put_u32(key, placement->asset);
    sb_put_u32(key, placement->overrides.count);
    sb_put(key, placement->overrides.at, placement->overrides.count * sizeof *placement->overrides.at);
    SB_EACH (const sb_binding, binding, placement->bindings) {
        sb_put_u32(key, binding->signal);
        sb_put_u32(key, binding->formula.count);
        sb_put(key, binding->formula.at, binding->formula.count * sizeof *binding->formula.at);
    }
}

static void find_prototypes(sb_arena *arena, sb_arena *scratch, const sb_asset *asset, sb_sites sites,
                            sb_cutting *cutting) {
    sb_map known = {.arena = scratch};
    sb_writer key = {.arena = scratch};
    cutting->prototype_of = SB_NEW(arena, uint32_t, asset->placements.count);
    SB_EACH (const sb_site, site, sites) {
        if (site->placement == SB_NONE)
            continue;
        key.bytes.count = 0;
        put_likeness(&key, &asset->placements.at[site->placement]);
        uint32_t *prototype = sb_map_slot(&known, sb_str_of_bytes(key.bytes));
        if (*prototype == SB_NONE)
            *prototype = SB_PUSH(arena, &cutting->prototypes, site->placement);
        cutting->prototype_of[site->placement] = *prototype;
    }
}

// ---- The pass

void sb_cut_asset(sb_scene *scene, uint32_t index, uint32_t fewest_sites) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    sb_asset *asset = &scene->assets.at[index];
    sb_sites sites = choose_sites(scratch, scene, index);
    if (sites.count >= fewest_sites) {
        sb_far_looks *looks = sb_far_looks_of(scratch, scene, index);
        SB_EACH (sb_site, site, sites)
            site->is_still = sb_site_is_still(looks, site);
        sb_cutting cutting = sb_cut_cells(scene->arena, sites);
        find_prototypes(scene->arena, scratch, asset, sites, &cutting);
        sb_widen_sights(scratch, scene, index, &cutting);
        sb_add_stand_ins(scene->arena, looks, &cutting);
        asset->cutting = sb_clone(scene->arena, &cutting, 1, sizeof cutting);
    }
    sb_arena_free(scratch);
}

void sb_bake_cells(sb_scene *scene) {
    SB_EACH (const sb_entry, entry, scene->entries)
        if (scene->assets.at[entry->asset].nodes.count >= FEWEST_SITES)
            sb_cut_asset(scene, entry->asset, FEWEST_SITES);
}
