#include "runtime/machines/driving.h"

// ---- Data

#define RATE(member) SB_FIELD(#member, sb_driving_rates, member, F64)
static const sb_schema rates_schema =
    SB_SCHEMA(sb_driving_rates, RATE(power_rise_m_s3), RATE(power_fall_m_s3), RATE(rolling_m_s2), RATE(drag_per_m),
              RATE(service_m_s2), RATE(service_pa), RATE(emergency_pa), RATE(cylinder_rise_pa_s),
              RATE(cylinder_fall_pa_s), RATE(pipe_pa), RATE(pipe_drop_pa), RATE(reservoir_low_pa),
              RATE(reservoir_high_pa), SB_FIELD("motors_brake", sb_driving_rates, motors_brake, BOOL),
              RATE(motors_brake_above_m_s), RATE(door_opening_s), RATE(door_closing_s));
static const sb_schema formula_schema =
    SB_SCHEMA(sb_driving_formula, SB_RECORDS("ops", sb_driving_formula, ops, sb_op_schema));
static const sb_schema data_schema = SB_SCHEMA(sb_driving_data, SB_LIST("traction", sb_driving_data, traction, U32),
                                               SB_RECORD("rates", sb_driving_data, rates, rates_schema),
                                               SB_RECORDS("controls", sb_driving_data, controls, formula_schema),
                                               SB_LIST("readings", sb_driving_data, readings, U32));

static const char *prepare(sb_arena *arena, void *untyped, const sb_asset *asset) {
    (void)arena;
    const sb_driving_data *data = untyped;
    if (data->controls.count != SB_DRIVING_CONTROL_COUNT || data->readings.count != SB_DRIVING_READING_COUNT)
        return "a vehicle has the wrong number of controls or readings";
    SB_EACH (const uint32_t, curve, data->traction)
        if (*curve >= asset->curves.count)
            return "a power notch has a bad curve";
    SB_EACH (const sb_driving_formula, control, data->controls)
        if (!sb_formula_is_valid(&control->ops, asset))
            return "a vehicle's control has a bad formula";
    SB_EACH (const uint32_t, variable, data->readings)
        if (!sb_is_variable(asset, *variable))
            return "a vehicle's reading has a bad variable";
    return NULL;
}

// ---- A step

typedef struct driving_state {
    bool on;
    double traction_m_s2; // forwards
    double readings[SB_DRIVING_READING_COUNT];
} driving_state;

typedef struct stepper {
    driving_state *state;
    const sb_driving_data *data;
    const sb_machine_io *io;
    double controls[SB_DRIVING_CONTROL_COUNT];
    bool starting; // the machine has just been turned on, and the air is as if it had always been
} stepper;

static double approach(const stepper *s, double from, double to, double rate) {
    double reach = rate * s->io->scope.delta_s;
    return rate > 0 ? from + sb_clamp(to - from, -reach, reach) : to;
}

static void move_pressure(const stepper *s, sb_driving_reading which, double target_pa, double rate_pa_s) {
    double *pressure = &s->state->readings[which];
    *pressure = s->starting ? target_pa : approach(s, *pressure, target_pa, rate_pa_s);
}

static void work_brakes(const stepper *s) {
    const sb_driving_rates *rates = &s->data->rates;
    bool emergency = s->controls[SB_DRIVING_EMERGENCY] != 0;
    double share = sb_clamp(s->controls[SB_DRIVING_BRAKE], 0, 1);
    double cylinder_pa = emergency ? rates->emergency_pa : share * rates->service_pa;
    double pipe_pa = emergency ? 0 : rates->pipe_pa - share * rates->pipe_drop_pa;
    bool rising = cylinder_pa > s->state->readings[SB_DRIVING_CYLINDER];
    move_pressure(s, SB_DRIVING_CYLINDER, cylinder_pa, rising ? rates->cylinder_rise_pa_s : rates->cylinder_fall_pa_s);
    move_pressure(s, SB_DRIVING_STRAIGHT_AIR, cylinder_pa, 2 * SB_DRIVING_PIPE_PA_S);
    move_pressure(s, SB_DRIVING_EQUALIZING, pipe_pa, 2 * SB_DRIVING_PIPE_PA_S);
    move_pressure(s, SB_DRIVING_PIPE, pipe_pa, SB_DRIVING_PIPE_PA_S);
}

static void work_compressor(const stepper *s, double cylinder_gain_pa) {
    const sb_driving_rates *rates = &s->data->rates;
    double *reservoir_pa = &s->state->readings[SB_DRIVING_RESERVOIR];
    double *runs = &s->state->readings[SB_DRIVING_COMPRESSOR];
    *reservoir_pa += (*runs * SB_DRIVING_COMPRESSOR_PA_S - SB_DRIVING_LEAK_PA_S) * s->io->scope.delta_s;
    *reservoir_pa =
        s->starting ? rates->reservoir_high_pa : *reservoir_pa - SB_DRIVING_AIR_USE * fmax(cylinder_gain_pa, 0);
    *reservoir_pa = fmax(fmin(*reservoir_pa, rates->reservoir_high_pa), 0);
    *runs = *reservoir_pa < (*runs != 0 ? rates->reservoir_high_pa : rates->reservoir_low_pa);
}

// Any brake cuts the power.
static double wanted_traction(const stepper *s) {
    const double *controls = s->controls;
    double direction = (controls[SB_DRIVING_REVERSER] > 0) - (controls[SB_DRIVING_REVERSER] < 0);
    double notch = fmin(rint(controls[SB_DRIVING_POWER]), s->data->traction.count);
    if (notch < 1 || controls[SB_DRIVING_BRAKE] > 0 || controls[SB_DRIVING_EMERGENCY] != 0)
        return 0;
    const sb_curve *curve = &s->io->asset->curves.at[s->data->traction.at[(uint32_t)notch - 1]];
    return direction * sb_curve_at(curve, direction * controls[SB_DRIVING_SPEED_NOW]);
}

static void move_vehicle(const stepper *s) {
    const sb_driving_rates *rates = &s->data->rates;
    double *readings = s->state->readings, *traction = &s->state->traction_m_s2;
    double delta_s = s->io->scope.delta_s, before = s->controls[SB_DRIVING_SPEED_NOW], wanted = wanted_traction(s);
    *traction = sb_finite_or_zero(approach(
        s, *traction, wanted, fabs(wanted) > fabs(*traction) ? rates->power_rise_m_s3 : rates->power_fall_m_s3));

    // Brakes and resistance stop a vehicle, and never send it back.
    double braking = sb_finite_or_zero(rates->service_m_s2 * readings[SB_DRIVING_CYLINDER] / rates->service_pa);
    double slowing = braking + rates->rolling_m_s2 + rates->drag_per_m * before * before;
    double pulled = before + *traction * delta_s;
    double speed = copysign(fmax(fabs(pulled) - slowing * delta_s, 0), pulled) + 0.0;

    bool motors_brake =
        rates->motors_brake && fabs(speed) > rates->motors_brake_above_m_s && s->controls[SB_DRIVING_EMERGENCY] == 0;
    readings[SB_DRIVING_SPEED] = speed;
    readings[SB_DRIVING_DISTANCE] += (before + speed) / 2 * delta_s;
    readings[SB_DRIVING_ACCELERATION] = delta_s > 0 ? (speed - before) / delta_s : readings[SB_DRIVING_ACCELERATION];
    readings[SB_DRIVING_MOTOR] = *traction - (motors_brake ? copysign(braking, speed) : 0);
}

static void move_doors(const stepper *s, sb_driving_reading doors, sb_driving_control target) {
    bool opens = s->controls[target] != 0;
    double time_s = opens ? s->data->rates.door_opening_s : s->data->rates.door_closing_s;
    s->state->readings[doors] = approach(s, s->state->readings[doors], opens, time_s > 0 ? 1 / time_s : 0);
}

static void step(void *memory, const void *data, const sb_machine_io *io) {
    stepper s = {.state = memory, .data = data, .io = io};
    for (uint32_t i = 0; i < SB_DRIVING_CONTROL_COUNT; i++)
        s.controls[i] = sb_formula_eval(&s.data->controls.at[i].ops, &io->scope);
    double *readings = s.state->readings;
    if (s.controls[SB_DRIVING_ON] != 0) {
        s.starting = !s.state->on;
        s.state->on = true;
        double cylinder_pa = readings[SB_DRIVING_CYLINDER];
        work_brakes(&s);
        work_compressor(&s, readings[SB_DRIVING_CYLINDER] - cylinder_pa);
        move_vehicle(&s);
        move_doors(&s, SB_DRIVING_LEFT_DOORS, SB_DRIVING_LEFT_TARGET);
        move_doors(&s, SB_DRIVING_RIGHT_DOORS, SB_DRIVING_RIGHT_TARGET);
    } else {
        *s.state = (driving_state){0};
    }
    for (uint32_t i = 0; i < SB_DRIVING_READING_COUNT; i++)
        io->signals[s.data->readings.at[i]] = readings[i] = sb_finite_or_zero(readings[i]);
}

static size_t size(const void *data) {
    (void)data;
    return sizeof(driving_state);
}

static void init(void *state, const void *data, const sb_machine_io *io) {
    (void)data, (void)io;
    *(driving_state *)state = (driving_state){0};
}

const sb_machine_type sb_driving_machine = {
    .kind = "driving",
    .version = 1,
    .schema = &data_schema,
    .prepare = prepare,
    .size = size,
    .init = init,
    .step = step,
};
