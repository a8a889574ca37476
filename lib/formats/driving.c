#include "formats/driving.h"

#include "base/number.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"

void sb_tie_doors(sb_builder *builder, uint32_t doors, uint32_t target) {
    assert(target < doors);
    sb_arena *arena = builder->arena;
    sb_signal *signals = builder->asset.signals.at;
    signals[target].tie =
        sb_formula_binary(arena, sb_formula_signal(arena, doors), SB_OP_GREATER, sb_formula_number(arena, 0));
    signals[doors].tie = sb_formula_signal(arena, target);
}

static void declare_handles(sb_builder *builder, const sb_performance *performance) {
    const sb_signal handles[] = {
        {.name = "driving", .control = SB_CONTROL_TOGGLE, .max = 1},
        {.name = "reverserNotch", .control = SB_CONTROL_STEPS, .min = -1, .max = 1},
        {.name = "powerNotch", .control = SB_CONTROL_STEPS, .max = performance->traction.count},
        {.name = "brakeNotch", .control = SB_CONTROL_STEPS, .max = performance->brake_notches},
        {.name = "emergencyBrake", .control = SB_CONTROL_TOGGLE, .max = 1},
        {.name = "leftDoorsTarget", .control = SB_CONTROL_TOGGLE, .max = 1},
        {.name = "rightDoorsTarget", .control = SB_CONTROL_TOGGLE, .max = 1},
    };
    for (size_t i = 0; i < SB_COUNT(handles); i++)
        sb_declare(builder, handles[i]);
}

static void declare_readings(sb_builder *builder, sb_driving_data *data) {
    const sb_driving_rates *rates = &data->rates;
    const sb_signal inputs[SB_DRIVING_READING_COUNT] = {
        [SB_DRIVING_SPEED] = {.name = "speed", .unit = "m/s", .max = 30},
        [SB_DRIVING_DISTANCE] = {.name = "odometer", .unit = "m", .max = 10000},
        [SB_DRIVING_ACCELERATION] = {.name = "acceleration", .unit = "m/s2", .min = -1.5, .max = 1.5},
        [SB_DRIVING_MOTOR] = {.name = "accelerationMotor", .unit = "m/s2", .min = -1.5, .max = 1.5},
        [SB_DRIVING_CYLINDER] = {.name = "brakeCylinder", .unit = "Pa", .max = rates->emergency_pa},
        [SB_DRIVING_STRAIGHT_AIR] = {.name = "straightAirPipe", .unit = "Pa", .max = rates->emergency_pa},
        [SB_DRIVING_EQUALIZING] = {.name = "equalizingReservoir",
                                   .alias = "emergencyReservoir",
                                   .unit = "Pa",
                                   .max = rates->pipe_pa},
        [SB_DRIVING_PIPE] = {.name = "brakePipe", .unit = "Pa", .max = rates->pipe_pa},
        [SB_DRIVING_RESERVOIR] = {.name = "mainReservoir", .unit = "Pa", .max = rates->reservoir_high_pa},
        [SB_DRIVING_COMPRESSOR] = {.name = "compressor", .control = SB_CONTROL_TOGGLE, .max = 1},
        [SB_DRIVING_LEFT_DOORS] = {.name = "leftDoors", .max = 1},
        [SB_DRIVING_RIGHT_DOORS] = {.name = "rightDoors", .max = 1},
    };
    for (size_t i = 0; i < SB_COUNT(inputs); i++) {
        uint32_t variable = sb_variable_named(builder, sb_sprintf(builder->arena, "driving.%s", inputs[i].name), 0);
        uint32_t input = sb_declare(builder, inputs[i]);
        builder->asset.signals.at[input].tie = sb_formula_signal(builder->arena, variable);
        SB_PUSH(builder->arena, &data->readings, variable);
    }
}

// With driving off, the doors are where their target is at once.
static void tie_driven_doors(sb_builder *builder, const char *name) {
    uint32_t doors = sb_find_signal(builder, sb_str_of(name));
    sb_tie_doors(builder, doors, sb_find_signal(builder, sb_str_of(sb_sprintf(builder->arena, "%sTarget", name))));
    sb_formula tie = sb_formula_of(builder, "if[driving, driving.%s, %sTarget]", name, name);
    builder->asset.signals.at[doors].tie = tie;
}

static const char *brake_share(sb_arena *arena, const sb_performance *performance) {
    if (!performance->self_holding_brake)
        return sb_sprintf(arena, "brakeNotch / %u", performance->brake_notches);
    return sb_sprintf(arena, "if[brakeNotch == 1, driving.brakeCylinder / %s, brakeNotch > 1]",
                      sb_number_text(performance->rates.service_pa).at);
}

void sb_add_driving(sb_builder *builder, const sb_performance *performance) {
    sb_arena *arena = builder->arena;
    sb_driving_data data = {.rates = performance->rates};
    SB_EACH (const sb_curve, curve, performance->traction)
        SB_PUSH(arena, &data.traction, SB_PUSH(arena, &builder->asset.curves, *curve));
    declare_handles(builder, performance);
    declare_readings(builder, &data);
    tie_driven_doors(builder, "leftDoors");
    tie_driven_doors(builder, "rightDoors");

    const char *controls[SB_DRIVING_CONTROL_COUNT] = {
        [SB_DRIVING_ON] = "driving",
        [SB_DRIVING_REVERSER] = "reverserNotch",
        [SB_DRIVING_POWER] = "powerNotch",
        [SB_DRIVING_BRAKE] = brake_share(arena, performance),
        [SB_DRIVING_EMERGENCY] = "emergencyBrake",
        [SB_DRIVING_SPEED_NOW] = "speed",
        [SB_DRIVING_LEFT_TARGET] = "leftDoorsTarget",
        [SB_DRIVING_RIGHT_TARGET] = "rightDoorsTarget",
    };
    for (size_t i = 0; i < SB_COUNT(controls); i++)
        SB_PUSH(arena, &data.controls, (sb_driving_formula){sb_formula_of(builder, "%s", controls[i])});
    sb_add_machine(builder, &sb_driving_machine, &data);
}
