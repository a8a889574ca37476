// Takes a train out of its world. Its vehicles are placed in a row under a new asset, so that its inputs are free of
// the machines that fed them, and it faces the way that its driver does.
#include "formats/formation/finder.h"

#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "runtime/machines/traffic/traffic.h"

static bool faces_backwards(const sb_asset *asset) {
    if (!asset->views.count || strcmp(asset->views.at[0].name, "driver") != 0)
        return false;
    sb_vec3 sight = {0, 0, -1};
    for (uint32_t node = asset->views.at[0].node; node != SB_NONE; node = asset->nodes.at[node].parent)
        sight = sb_affine_vector(&asset->nodes.at[node].rest, sight);
    return sight.z < -0.5 * sb_length(sight);
}

static void bind_as_turned(sb_builder *row, uint32_t placement) {
    static const char *const opposites[][2] = {
        {"leftDoors", "rightDoors"},
        {"rightDoors", "leftDoors"},
        {"leftDoorsTarget", "rightDoorsTarget"},
        {"rightDoorsTarget", "leftDoorsTarget"},
        {"reverserNotch", "-reverserNotch"},
        {"speed", "-speed"},
        {"odometer", "-odometer"},
    };
    for (size_t i = 0; i < SB_COUNT(opposites); i++)
        if (sb_signal_in(row, row->asset.placements.at[placement].asset, sb_str_of(opposites[i][0])))
            sb_bind(row, placement, opposites[i][0], sb_formula_of(row, "%s", opposites[i][1]));
}

static uint32_t place(sb_builder *row, const char *name, uint32_t asset, double z, bool is_turned) {
    uint32_t node = sb_add_node(row, name, SB_NONE), placement = sb_add_placement(row, name, node, asset);
    sb_affine *rest = &row->asset.nodes.at[node].rest;
    rest->origin.z = z;
    rest->x.x = rest->z.z = is_turned ? -1 : 1;
    if (is_turned)
        bind_as_turned(row, placement);
    return placement;
}

// ---- Sceneries

typedef struct world {
    const sb_scene *scene;
    const sb_asset *asset;
    const sb_placement **carried; // by node: what stands on it, or NULL
} world;

// A train of the world, with the vehicle that has the driver's seat.
typedef struct candidate {
    const sb_traffic_train *train;
    const sb_traffic_vehicle *seated; // or NULL
    int merit;                        // 0 if it has nothing to show
} candidate;

static candidate candidate_of(const world *w, const sb_traffic_train *train) {
    candidate c = {.train = train};
    SB_EACH (const sb_traffic_vehicle, vehicle, train->vehicles) {
        const sb_placement *placement = w->carried[vehicle->node];
        if (!placement)
            continue;
        c.seated = !c.seated && w->scene->assets.at[placement->asset].views.count ? vehicle : c.seated;
        bool is_on_rails = !vehicle->runs_on || vehicle->runs_on & SB_TRAFFIC_CARRIES_TRAINS;
        c.merit = c.seated ? 4 : is_on_rails ? 2 + train->driven : 1;
    }
    return c;
}

// A vehicle keeps its skins, and the parameters that say how it is coupled.
static void add_vehicle(sb_builder *row, const world *w, const sb_traffic_vehicle *vehicle, bool backwards) {
    const sb_placement *from = w->carried[vehicle->node];
    if (!from)
        return;
    uint32_t index = place(row, sb_sprintf(row->arena, "car%u", row->asset.nodes.count), from->asset,
                           backwards ? vehicle->back_m : -vehicle->back_m, vehicle->turned != backwards);
    sb_placement *placement = &row->asset.placements.at[index];
    const sb_asset *placed = &row->scene->assets.at[from->asset];
    placement->overrides = from->overrides;
    placement->overrides.capacity = 0;
    double number = 0;
    SB_EACH (const sb_binding, binding, from->bindings)
        if (placed->signals.at[binding->signal].kind == SB_SIGNAL_PARAMETER &&
            sb_formula_is_number(&binding->formula, &number))
            SB_PUSH(row->arena, &placement->bindings, *binding);
}

static bool add_trainset(sb_builder *row, sb_exporter *exporter, const sb_asset *asset, const sb_traffic_data *data) {
    world w = {exporter->scene, asset, SB_NEW(row->arena, const sb_placement *, asset->nodes.count)};
    SB_EACH (const sb_placement, placement, asset->placements)
        w.carried[placement->node] = placement;
    candidate best = {0};
    SB_EACH (const sb_traffic_train, train, data->trains) {
        candidate other = candidate_of(&w, train);
        best = other.merit > best.merit ? other : best;
    }
    if (!best.merit)
        return sb_fail(exporter->diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(asset->name),
                       "no vehicle stands on these tracks, so there is no train to write");
    bool backwards =
        best.seated && best.seated->turned != faces_backwards(&w.scene->assets.at[w.carried[best.seated->node]->asset]);
    SB_EACH (const sb_traffic_vehicle, vehicle, best.train->vehicles)
        add_vehicle(row, &w, vehicle, backwards);
    if (data->trains.count > 1)
        sb_note(exporter->diags, SB_DIAG_DROPPED, sb_in_file(exporter->path),
                "of %u trains, the one with '%s' is written; --option vehicle=NAME picks another", data->trains.count,
                asset->nodes.at[best.train->vehicles.at[0].node].name);
    return true;
}

// ---- The whole

static const sb_traffic_data *traffic_of(sb_arena *arena, const sb_asset *asset) {
    SB_EACH (const sb_machine, machine, asset->machines)
        if (strcmp(machine->kind, sb_traffic_machine.kind) == 0)
            return sb_machine_unpack(arena, machine, asset, &(sb_problem){0});
    return NULL;
}

sb_scene *sb_line_up(sb_exporter *exporter, uint32_t asset) {
    sb_scene wider = *exporter->scene;
    wider.arena = exporter->arena;
    wider.assets.capacity = 0;
    const sb_asset *source = &exporter->scene->assets.at[asset];
    const sb_traffic_data *traffic = traffic_of(exporter->arena, source);
    sb_builder row = sb_builder_begin(&wider, source->name);
    bool is_vehicle = sb_vehicle_facts_load(&source->metadata, &(sb_vehicle_facts){0});
    if (!traffic)
        place(&row, is_vehicle ? "car0" : "train", asset, 0, is_vehicle && faces_backwards(source));
    else if (!add_trainset(&row, exporter, source, traffic))
        return NULL;
    sb_entry entry = {.name = source->name, .asset = sb_builder_finish(&row)};
    wider.entries.at = &entry;
    wider.entries.count = 1;
    return sb_scene_copy(exporter->arena, &wider);
}
