#include "formats/openbve/train/wiring.h"

#include "builder/formula_build.h"
#include "formats/driving.h"
#include "formats/openbve/train/formulas.h"

static const char *const of_one_car[] = {
    "speed",
    "speedometer",
    "acceleration",
    "accelerationMotor",
    "odometer",
    "distance",
    "trackDistance",
    "doors",
    "leftDoors",
    "rightDoors",
    "leftDoorsTarget",
    "rightDoorsTarget",
    "mainReservoir",
    "equalizingReservoir",
    "brakePipe",
    "brakeCylinder",
    "straightAirPipe",
    "curveRadius",
    "frontAxleCurveRadius",
    "rearAxleCurveRadius",
    "curveCant",
    "pitch",
    "brightness",
    "engineRunning",
    "engineRPM",
    "enginePower",
    "fuelLevel",
    "pantographState",
    "cylinderCocksState",
};

// An input that, until it is set, is the greatest of some related inputs.
typedef struct derived_input {
    const char *name;
    const char *related[2];
} derived_input;

static const derived_input derived_inputs[] = {
    {"speedometer", {"speed"}},
    {"doors", {"leftDoors", "rightDoors"}},
};

static bool is_named(const sb_signal *signal, const char *name) {
    return sb_str_is_nocase(sb_str_of(signal->name), name);
}

static bool is_of_one_car(const sb_signal *signal) {
    for (size_t i = 0; i < SB_COUNT(of_one_car); i++)
        if (is_named(signal, of_one_car[i]))
            return true;
    return false;
}

// ---- Cars

static uint32_t copy_asset(sb_scene *scene, uint32_t asset) {
    sb_asset copy = scene->assets.at[asset];
    SB_UNSHARE(scene->arena, &copy.signals);
    SB_UNSHARE(scene->arena, &copy.drivers);
    return SB_PUSH(scene->arena, &scene->assets, copy);
}

// The simulator turns a reversed car's meshes and positions but not its axes of rotation, so that its wheels still roll
// forwards. Under a node with a half turn, that takes axes with a half turn of their own.
static uint32_t reversed_copy(sb_scene *scene, uint32_t asset) {
    uint32_t copy = SB_NONE;
    for (uint32_t i = 0; i < scene->assets.at[asset].drivers.count; i++) {
        if (scene->assets.at[asset].drivers.at[i].channel != SB_CHANNEL_TURN)
            continue;
        copy = copy == SB_NONE ? copy_asset(scene, asset) : copy;
        sb_vec3 *axis = &scene->assets.at[copy].drivers.at[i].axis;
        *axis = (sb_vec3){0 - axis->x, axis->y, 0 - axis->z};
    }
    return copy == SB_NONE ? asset : copy;
}

// A formula that computes its index, as `doors[cars - 1]` does, needs a member for every car to be bound.
static uint32_t copy_with_members(sb_scene *scene, uint32_t asset, int32_t cars) {
    const sb_asset original = scene->assets.at[asset];
    sb_builder copy = {0};
    SB_EACH (const sb_driver, driver, original.drivers) {
        SB_EACH (const sb_op, op, driver->formula) {
            if (op->code != SB_OP_MEMBER || !is_of_one_car(&original.signals.at[op->index]))
                continue;
            if (!copy.scene)
                copy = sb_builder_edit(scene, copy_asset(scene, asset));
            for (int32_t car = -cars - 1; car <= cars; car++)
                sb_member(&copy, op->index, car);
        }
    }
    return copy.scene ? sb_builder_finish(&copy) : asset;
}

uint32_t sb_without_views(sb_scene *scene, uint32_t asset) {
    if (scene->assets.at[asset].views.count) {
        asset = copy_asset(scene, asset);
        scene->assets.at[asset].views.count = 0;
    }
    return asset;
}

uint32_t sb_wiring_adapt(sb_scene *scene, const sb_consist *consist, uint32_t asset, bool reversed) {
    asset = sb_without_views(scene, asset);
    return copy_with_members(scene, reversed ? reversed_copy(scene, asset) : asset, (int32_t)consist->cars.count);
}

// ---- The train

typedef struct wiring {
    sb_builder *train;
    int32_t cars;
} wiring;

// What stands for the bare name where a car's number is expected.
#define EVERY_CAR (-1)

static uint32_t train_input(const wiring *w, sb_signal like, int32_t car);

static sb_formula greatest_related(const wiring *w, sb_signal like, int32_t car) {
    sb_arena *arena = w->train->arena;
    sb_formula result = {0};
    for (const derived_input *row = derived_inputs; row < derived_inputs + SB_COUNT(derived_inputs); row++)
        for (size_t i = 0; is_named(&like, row->name) && i < SB_COUNT(row->related) && row->related[i]; i++) {
            sb_signal relative = like;
            relative.name = row->related[i];
            sb_formula related = sb_formula_signal(arena, train_input(w, relative, car));
            result = i ? sb_formula_binary(arena, result, SB_OP_MAX, related) : related;
        }
    return result;
}

// The train's input for one car, declared after all that it follows.
static uint32_t declare_input(const wiring *w, sb_signal like, int32_t car) {
    sb_arena *arena = w->train->arena;
    like.tie = (sb_formula){0};
    like.follows = greatest_related(w, like, EVERY_CAR);
    uint32_t bare = sb_declare(w->train, like);
    if (car == EVERY_CAR)
        return bare;

    sb_formula own_related = greatest_related(w, like, car);
    uint32_t member = sb_member(w->train, bare, car);
    sb_signal *signal = &w->train->asset.signals.at[member];
    if (signal->tie.count)
        return member;
    signal->alias = sb_sprintf(arena, "%s[%d]", like.name, car - w->cars);
    signal->follows = sb_formula_signal(arena, bare);
    // While the car's related inputs equal the train's, the member follows the bare name, which may have been set.
    if (own_related.count)
        signal->follows = sb_formula_if(arena, sb_formula_binary(arena, own_related, SB_OP_EQUAL, like.follows),
                                        signal->follows, own_related);
    return member;
}

// One side's doors and their target come as a pair. A car's doors are the train's, unless it has a target of its own.
static void declare_doors(const wiring *w, const char *side, int32_t car) {
    sb_builder *train = w->train;
    sb_signal doors = {.name = sb_sprintf(train->arena, "%sDoors", side), .max = 1};
    sb_signal target = {
        .name = sb_sprintf(train->arena, "%sDoorsTarget", side), .control = SB_CONTROL_TOGGLE, .max = 1};
    uint32_t target_index = declare_input(w, target, car), doors_index = declare_input(w, doors, car);
    if (train->asset.signals.at[doors_index].tie.count)
        return;
    sb_tie_doors(train, doors_index, target_index);
    if (car != EVERY_CAR) {
        train->asset.signals.at[doors_index].follows = train->asset.signals.at[target_index].follows = (sb_formula){0};
        const char *own = train->asset.signals.at[target_index].name;
        sb_formula tie = sb_train_formula(train, "if[%s == %s, %s, %s]", own, target.name, doors.name, own);
        train->asset.signals.at[doors_index].tie = tie;
    }
}

static uint32_t train_input(const wiring *w, sb_signal like, int32_t car) {
    static const char *const sides[][2] = {{"left", "leftDoors leftDoorsTarget"},
                                           {"right", "rightDoors rightDoorsTarget"}};
    for (size_t i = 0; i < SB_COUNT(sides); i++)
        if (sb_str_among_nocase(sb_str_of(like.name), sides[i][1], ' ')) {
            declare_doors(w, sides[i][0], EVERY_CAR);
            declare_doors(w, sides[i][0], car);
        }
    return declare_input(w, like, car);
}

// The empty formula for an input that is simply passed down.
static sb_formula feed_of(const wiring *w, const sb_asset *placed, const sb_signal *signal, int32_t car,
                          double length_m) {
    sb_arena *arena = w->train->arena;
    if (is_named(signal, "carNumber"))
        return sb_formula_number(arena, car);
    if (is_named(signal, "length"))
        return sb_formula_number(arena, length_m);

    const sb_signal *bare = signal->family == SB_NONE ? signal : &placed->signals.at[signal->family];
    if (!is_of_one_car(bare))
        return (sb_formula){0};
    if (bare != signal)
        car = signal->member < 0 ? signal->member + w->cars : signal->member;
    if (car < 0 || car >= w->cars)
        return sb_formula_number(arena, 0);
    return sb_formula_signal(arena, train_input(w, *bare, car));
}

void sb_wiring_connect(sb_builder *train, const sb_consist *consist, uint32_t placement, uint32_t car) {
    wiring w = {train, (int32_t)consist->cars.count};
    sb_variable_named(train, "cars", w.cars);
    sb_placement *placed = &train->asset.placements.at[placement];
    const sb_asset *asset = &train->scene->assets.at[placed->asset];
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        if (asset->signals.at[i].kind != SB_SIGNAL_INPUT)
            continue;
        sb_formula feed = feed_of(&w, asset, &asset->signals.at[i], (int32_t)car, consist->cars.at[car].length_m);
        if (feed.count)
            SB_PUSH(train->arena, &placed->bindings, (sb_binding){i, feed});
    }
}

// The brake's positions in a row: release, the hold brake if there is one, the notches, and the emergency brake.
static void tie_linear_brake(sb_builder *train, const sb_train_dat *dat, uint32_t positions) {
    uint32_t linear = sb_find_signal(train, SB_STR("brakeNotchLinear"));
    if (linear == SB_NONE)
        return;
    sb_formula tie = sb_train_formula(train, "if[emergencyBrake, %u, %s]", positions,
                                      dat->has_hold_brake ? "if[brakeNotch, brakeNotch + 1, holdBrake]" : "brakeNotch");
    train->asset.signals.at[linear].tie = tie;
}

void sb_wiring_set_handles(sb_scene *scene, uint32_t train, const sb_train_dat *dat) {
    uint32_t positions = dat->brake_notches + dat->has_hold_brake + 1;
    const struct {
        const char *name;
        double value;
    } known[] = {
        {"powerNotches", dat->power_notches}, {"brakeNotches", dat->brake_notches},  {"brakeNotchesLinear", positions},
        {"hasAirBrake", dat->has_air_brake},  {"hasHoldBrake", dat->has_hold_brake},
    };
    sb_builder builder = sb_builder_edit(scene, train);
    tie_linear_brake(&builder, dat, positions);
    for (size_t i = 0; i < SB_COUNT(known); i++) {
        uint32_t signal = sb_find_signal(&builder, sb_str_of(known[i].name));
        if (signal != SB_NONE)
            builder.asset.signals.at[signal].initial = known[i].value;
    }
    sb_train_dat_fit_handles(dat, &scene->assets.at[sb_builder_finish(&builder)]);
}
