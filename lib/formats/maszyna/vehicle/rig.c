#include "formats/maszyna/vehicle/rig.h"

#include "builder/formula_text.h"
#include "formats/formation/facts.h"

// ---- Inputs

// They have OpenBVE's names where it has one. The driving machine declares some of them first.
static const sb_signal known_signals[] = {
    {.name = "speed", .unit = "m/s", .max = 30},
    {.name = "odometer", .unit = "m", .max = 10000},
    {.name = "reverserNotch", .control = SB_CONTROL_STEPS, .min = -1, .max = 1},
    {.name = "powerNotch", .control = SB_CONTROL_STEPS, .max = 5},
    {.name = "brakeNotch", .control = SB_CONTROL_STEPS, .max = SB_MZ_BRAKE_NOTCHES},
    {.name = "locoBrakeNotch", .control = SB_CONTROL_STEPS, .max = 10},
    {.name = "emergencyBrake", .control = SB_CONTROL_TOGGLE, .max = 1},
    {.name = "brakeCylinder", .unit = "Pa", .max = 440000},
    {.name = "brakePipe", .unit = "Pa", .max = 500000},
    {.name = "equalizingReservoir", .alias = "emergencyReservoir", .unit = "Pa", .max = 500000},
    {.name = "mainReservoir", .unit = "Pa", .max = 900000},
    {.name = "overheadVolts", .unit = "V", .max = 3600},
    {.name = "amps", .unit = "A", .max = 1000},
    {.name = "engineRPM", .max = 2000},
    {.name = "wiperPosition", .max = 100},
    {.name = "mirrors", .max = 1},
    {.name = "pantographState", .max = 1},
    {.name = "headlights", .control = SB_CONTROL_STEPS, .max = 2},
    {.name = "compressor", .control = SB_CONTROL_TOGGLE, .max = 1},
    {.name = "wheelSlip", .control = SB_CONTROL_TOGGLE, .max = 1},
    {.name = "sanders", .control = SB_CONTROL_BUTTON, .max = 1},
    {.name = "primaryKlaxon", .control = SB_CONTROL_BUTTON, .max = 1},
    {.name = "secondaryKlaxon", .control = SB_CONTROL_BUTTON, .max = 1},
    {.name = "musicKlaxon", .control = SB_CONTROL_BUTTON, .max = 1},
    {.name = "frontSwivel", .kind = SB_SIGNAL_PARAMETER},
    {.name = "rearSwivel", .kind = SB_SIGNAL_PARAMETER},
    {.name = "frontCoupling", .kind = SB_SIGNAL_PARAMETER},
    {.name = "rearCoupling", .kind = SB_SIGNAL_PARAMETER},
    {.name = "direction", .kind = SB_SIGNAL_PARAMETER},
};

static const struct {
    const char *doors, *target, *variable, *timer;
} sides[] = {{"leftDoors", "leftDoorsTarget", "doors.left", "doors.left_wait"},
             {"rightDoors", "rightDoorsTarget", "doors.right", "doors.right_wait"}};

static uint32_t declare_variable(sb_builder *builder, sb_str name, bool indexed, const char **problem) {
    for (size_t i = 0; i < SB_COUNT(known_signals); i++)
        if (sb_str_is_nocase(name, known_signals[i].name))
            sb_declare(builder, known_signals[i]);
    for (size_t i = 0; i < SB_COUNT(sides); i++)
        if (sb_str_starts_nocase(name, sides[i].doors)) {
            sb_declare(builder, (sb_signal){.name = sides[i].target, .control = SB_CONTROL_TOGGLE, .max = 1});
            sb_declare(builder, (sb_signal){.name = sides[i].doors, .max = 1});
        }
    return sb_native_dialect.variable(builder, name, indexed, problem);
}

sb_formula sb_mz_rig_formula(sb_mz_rig *rig, const char *format, ...) {
    static const sb_dialect dialect = {.variable = declare_variable};
    va_list args;
    va_start(args, format);
    sb_formula formula = sb_formula_in(&rig->builder, &dialect, format, args);
    va_end(args);
    return formula;
}

// The seconds for which a side's doors move in a step: none until their delay has passed. The timer counts up from
// when they are told to open, and down from when they are told to close.
static const char *moving_time(sb_mz_rig *rig, size_t side) {
    const sb_mz_fiz *fiz = &rig->type->fiz;
    if (fiz->door_opening_delay_s == 0 && fiz->door_closing_delay_s == 0)
        return "delta";
    sb_digits opening = sb_number_text(fiz->door_opening_delay_s), closing = sb_number_text(fiz->door_closing_delay_s);
    const char *target = sides[side].target, *timer = sides[side].timer;
    sb_add_computed(&rig->builder, timer,
                    sb_formula_of(&rig->builder,
                                  "if[%s, min[max[value, 0] + delta, %s], max[min[value, 0] - delta, -%s]]", target,
                                  opening.at, closing.at));
    return sb_sprintf(rig->arena, "delta * if[%s, %s >= %s, %s <= -%s]", target, timer, opening.at, timer, closing.at);
}

// Doors take their time whether or not the vehicle is driven, since a trailer's must keep up with the motor car's.
static void pace_doors(sb_mz_rig *rig, size_t side) {
    sb_builder *builder = &rig->builder;
    const sb_mz_fiz *fiz = &rig->type->fiz;
    uint32_t doors = sb_find_signal(builder, sb_str_of(sides[side].doors));
    if (doors == SB_NONE)
        return;
    sb_tie_doors(builder, doors, sb_find_signal(builder, sb_str_of(sides[side].target)));
    double opening_s = fmax(sb_mz_door_time_s(fiz, fiz->door_opening_rate), 1e-3);
    double closing_s = fmax(sb_mz_door_time_s(fiz, fiz->door_closing_rate), 1e-3);
    const char *moving = moving_time(rig, side);
    sb_add_computed(builder, sides[side].variable,
                    sb_formula_of(builder, "if[%s, min[value + %s / %s, 1], max[value - %s / %s, 0]]",
                                  sides[side].target, moving, sb_number_text(opening_s).at, moving,
                                  sb_number_text(closing_s).at));
    sb_formula tie = sb_formula_of(builder, "%s", sides[side].variable);
    builder->asset.signals.at[doors].tie = tie;
}

// ---- Nodes

void sb_mz_rig_begin(sb_mz_rig *rig, sb_mz_install *install) {
    sb_mz_use use = {0};
    if (rig->use->skin)
        sb_mz_model_wear(install, rig->whole, rig->use->skin, sb_mz_rig_statement(rig, "models")->where, &use);
    rig->builder = sb_builder_edit(install->importer->scene, sb_mz_model_asset(install, rig->whole, &use));
    uint32_t count = rig->whole->nodes.count;
    rig->is_switched = SB_NEW(rig->arena, bool, count);
    rig->links = SB_NEW(rig->arena, sb_mz_links, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = rig->whole->nodes.at[i].parent;
        rig->links[i] = (sb_mz_links){.last_child = SB_NONE, .older_sibling = sb_mz_rig_child(rig, parent)};
        if (parent != SB_NONE)
            rig->links[parent].last_child = i;
    }
    if (rig->use->performance.traction.count)
        sb_add_driving(&rig->builder, &rig->use->performance);
}

static void store_facts(sb_mz_rig *rig) {
    const sb_mz_fiz *fiz = &rig->type->fiz;
    double half_m = fmax(fiz->axle_spacing_m, fiz->bogie_spacing_m) / 2;
    sb_vehicle_facts facts = {.length_m = fiz->length_m,
                              .width_m = fiz->width_m,
                              .height_m = fiz->height_m,
                              .front_axle_m = half_m,
                              .rear_axle_m = -half_m,
                              .wheelbase_m = fiz->axle_spacing_m,
                              .gauge_m = fiz->gauge_m,
                              .mass_kg = fiz->mass_kg,
                              .has_motors = *fiz->engine && fiz->power_kw > 0,
                              .is_seen_from_cab = 1};
    SB_UNSHARE(rig->builder.arena, &rig->builder.asset.metadata);
    sb_vehicle_facts_store(rig->builder.arena, &rig->builder.asset.metadata, &facts);
}

uint32_t sb_mz_rig_finish(sb_mz_rig *rig) {
    store_facts(rig);
    for (uint32_t i = 0; i < rig->whole->nodes.count; i++) {
        sb_node *node = &rig->builder.asset.nodes.at[i];
        sb_str name = sb_str_of(node->name);
        node->hidden |= !rig->is_switched[i] && (sb_str_ends_nocase(name, "_on") || sb_str_ends_nocase(name, "_xon"));
    }
    for (size_t side = 0; side < SB_COUNT(sides); side++)
        pace_doors(rig, side);
    return sb_builder_finish(&rig->builder);
}

uint32_t sb_mz_rig_find(const sb_mz_rig *rig, sb_mz_component component, const char *name, const char *suffix) {
    if (!component.model)
        return SB_NONE;
    uint32_t found =
        sb_mz_submodel_find(&component.model->submodels, sb_str_of(sb_sprintf(rig->arena, "%s%s", name, suffix)));
    return found == SB_NONE ? SB_NONE : component.first + found;
}

const sb_mz_statement *sb_mz_rig_statement(const sb_mz_rig *rig, const char *key) {
    return sb_mz_mmd_find(&rig->type->mmd, SB_MZ_MODELS, key);
}

// A negative count ends the list. With no list at all, every part that has the right name moves.
uint32_t sb_mz_rig_count(const sb_mz_rig *rig, sb_mz_part_kind kind) {
    const sb_mz_statement *counts = sb_mz_rig_statement(rig, "animations");
    double count = INFINITY;
    for (uint32_t i = 0; counts && i <= (uint32_t)kind && count >= 0; i++)
        count = i < counts->values.count ? sb_mz_number_at(rig->diags, counts, i) : -1;
    return (uint32_t)sb_clamp(count, 0, rig->body.model->nodes.count);
}

uint32_t sb_mz_rig_part(const sb_mz_rig *rig, const sb_mz_statement *prefix, uint32_t number, const char *suffix) {
    if (!prefix)
        return SB_NONE;
    return sb_mz_rig_find(rig, rig->body, sb_mz_word_at(prefix, 0), sb_sprintf(rig->arena, "%u%s", number, suffix));
}

uint32_t sb_mz_rig_child(const sb_mz_rig *rig, uint32_t node) {
    return node == SB_NONE ? SB_NONE : rig->links[node].last_child;
}

// ---- Drivers

static void add_motion(sb_mz_rig *rig, uint32_t node, sb_channel channel, sb_vec3 axis, const char *amount,
                       double unit) {
    if (node != SB_NONE && unit != 0)
        sb_add_driver(&rig->builder, node, channel, axis,
                      unit == 1 ? sb_mz_rig_formula(rig, "%s", amount)
                                : sb_mz_rig_formula(rig, "(%s) * %s", amount, sb_number_text(unit).at));
}

void sb_mz_rig_turn(sb_mz_rig *rig, uint32_t node, sb_vec3 axis, const char *amount, double unit_rad) {
    add_motion(rig, node, SB_CHANNEL_TURN, axis, amount, unit_rad);
}

void sb_mz_rig_move(sb_mz_rig *rig, uint32_t node, sb_vec3 axis, const char *amount, double unit_m) {
    add_motion(rig, node, SB_CHANNEL_MOVE, axis, amount, unit_m);
}

void sb_mz_rig_show(sb_mz_rig *rig, uint32_t node, const char *shown) {
    if (node == SB_NONE || rig->is_switched[node])
        return;
    rig->is_switched[node] = true;
    sb_add_driver(&rig->builder, node, SB_CHANNEL_VISIBLE, (sb_vec3){0}, sb_mz_rig_formula(rig, "%s", shown));
}

bool sb_mz_rig_lamp(sb_mz_rig *rig, sb_mz_component component, const char *name, const char *lit) {
    uint32_t on = sb_mz_rig_find(rig, component, name, "_on"), off = sb_mz_rig_find(rig, component, name, "_off");
    sb_mz_rig_show(rig, on, lit);
    sb_mz_rig_show(rig, off, sb_sprintf(rig->arena, "!(%s)", lit));
    return on != SB_NONE || off != SB_NONE;
}
