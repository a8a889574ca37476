// How a train's cars learn of each other, and how the user drives one of the trains.
#include "builder/formula_build.h"
#include "formats/maszyna/scenery/trains.h"

sb_mz_cab sb_mz_driver_cab(const sb_mz_vehicle *vehicle) {
    sb_str driver = sb_str_of(vehicle->driver);
    if (sb_str_is_nocase(driver, "reardriver"))
        return SB_MZ_REAR_CAB;
    return sb_str_ends_nocase(driver, "driver") ? SB_MZ_FRONT_CAB : SB_MZ_NO_CAB;
}

static void bind_number(sb_mz_site *site, const sb_mz_car *car, const char *name, double number) {
    sb_bind(&site->builder, car->placement, name, sb_formula_number(site->builder.arena, number));
}

// What a signal of the car was after the last step, which takes in a click in its cab. Empty if it has no such signal.
static sb_formula watched(sb_mz_site *site, const sb_mz_car *car, const char *name) {
    sb_builder *builder = &site->builder;
    if (!sb_signal_in(builder, builder->asset.placements.at[car->placement].asset, sb_str_of(name)))
        return (sb_formula){0};
    sb_signal watch = {.name = sb_sprintf(site->arena, "%s/%s", car->name, name), .kind = SB_SIGNAL_WATCH};
    return sb_formula_signal(builder->arena, sb_declare(builder, watch));
}

static sb_formula times(sb_arena *arena, sb_formula formula, double factor) {
    return factor == 1 ? formula : sb_formula_binary(arena, formula, SB_OP_MULTIPLY, sb_formula_number(arena, factor));
}

// ---- Cars

static void follow_player(sb_mz_site *site, const sb_mz_car *car, const sb_mz_car *player) {
    static const struct {
        const char *name;
        const char *turned_name; // in a car that faces the other way
        double turned_factor;
    } shared[] = {
        {"reverserNotch", "reverserNotch", -1},     {"headlights", "headlights", 1},
        {"leftDoorsTarget", "rightDoorsTarget", 1}, {"rightDoorsTarget", "leftDoorsTarget", 1},
        {"pantographState", "pantographState", 1},
    };
    bool turned = car->facing != player->facing;
    for (size_t i = 0; i < SB_COUNT(shared); i++) {
        sb_formula value = watched(site, player, shared[i].name);
        if (value.count)
            sb_bind(&site->builder, car->placement, turned ? shared[i].turned_name : shared[i].name,
                    times(site->builder.arena, value, turned ? shared[i].turned_factor : 1));
    }
}

// The way that the train is set to go: its driver's. One with no driver has tail lamps only if nothing more is to be
// coupled to it.
static int direction_of(const sb_mz_cars *cars, bool *has_driver) {
    SB_EACH (const sb_mz_car, car, *cars) {
        sb_mz_cab cab = sb_mz_driver_cab(car->vehicle);
        *has_driver = cab != SB_MZ_NO_CAB;
        if (*has_driver)
            return cab == SB_MZ_REAR_CAB ? -car->facing : car->facing;
    }
    const char *coupling = SB_LAST(*cars).vehicle->coupling;
    return coupling && strcmp(coupling, "0") == 0;
}

void sb_mz_wire_train(sb_mz_site *site, const sb_mz_cars *cars, const sb_mz_car *player) {
    bool has_driver = false;
    int direction = direction_of(cars, &has_driver);
    SB_EACH (const sb_mz_car, car, *cars) {
        sb_mz_coupling ahead = car == cars->at ? SB_MZ_FREE : SB_MZ_PULLED;
        sb_mz_coupling behind = car == &SB_LAST(*cars) ? SB_MZ_FREE : SB_MZ_PULLING;
        bind_number(site, car, "frontCoupling", car->facing > 0 ? ahead : behind);
        bind_number(site, car, "rearCoupling", car->facing > 0 ? behind : ahead);
        bind_number(site, car, "direction", direction * car->facing);
        if (player && car != player)
            follow_player(site, car, player);
        if (!player)
            bind_number(site, car, "reverserNotch", 0);
        if (!player && has_driver)
            bind_number(site, car, "pantographState", 1);
    }
}

// ---- The player

static void add_view(sb_mz_site *site, const sb_mz_car *player) {
    sb_builder *builder = &site->builder;
    const sb_placement *placement = &builder->asset.placements.at[player->placement];
    const sb_asset *vehicle = &builder->scene->assets.at[placement->asset];
    if (!vehicle->views.count)
        return;
    sb_view view = vehicle->views.at[0];
    sb_affine eye = SB_AFFINE_IDENTITY;
    for (uint32_t node = view.node; node != SB_NONE; node = vehicle->nodes.at[node].parent)
        eye = sb_affine_mul(&vehicle->nodes.at[node].rest, &eye);
    view.node = sb_add_node(builder, "driver_eye", placement->node);
    builder->asset.nodes.at[view.node].rest = eye;
    SB_PUSH(builder->arena, &builder->asset.views, view);
}

sb_formula sb_mz_seat_player(sb_mz_site *site, const sb_mz_car *player, sb_formula given) {
    static const char *const handles[] = {"powerNotch", "brakeNotch", "emergencyBrake"};
    sb_arena *arena = site->builder.arena;
    add_view(site, player);
    sb_formula speed = watched(site, player, "driving.speed");
    if (!speed.count)
        return given;
    sb_network_control(&site->network, (sb_signal){.name = "driving", .control = SB_CONTROL_TOGGLE, .max = 1});
    sb_formula moved = sb_formula_leaf(arena, SB_OP_VALUE);
    for (size_t i = 0; i < SB_COUNT(handles); i++)
        moved = sb_formula_binary(arena, moved, SB_OP_OR, watched(site, player, handles[i]));
    uint32_t manual = sb_add_computed(&site->builder, "player.manual",
                                      sb_formula_binary(arena, watched(site, player, "driving"), SB_OP_AND, moved));
    return sb_formula_if(arena, sb_formula_signal(arena, manual), times(arena, speed, player->facing), given);
}
