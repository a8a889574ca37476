// The driving machine, said in a graph: runtime/machines/driving.c, step for step.
#include "formats/gltf/graph/program.h"

#include "runtime/machines/driving.h"

typedef struct machine {
    const graph_scope *scope;
    gltf_graph *g;
    const sb_driving_data *data;
    graph_value controls[SB_DRIVING_CONTROL_COUNT], readings[SB_DRIVING_READING_COUNT];
    graph_value on, traction;
} machine;

#define NUMBER(number) sb_graph_number(m->g, number)
#define RATE(member) NUMBER(m->data->rates.member)

static graph_value approach(const machine *m, graph_value from, graph_value to, graph_value rate) {
    return GRAPH_EVAL(m->g, "if[rate > 0, from + max[min[to - from, rate*dt], -rate*dt], to]", from, to, rate,
                      m->scope->dt);
}

// In the first step the air is as if the machine had always been on.
static void move_pressure(const machine *m, sb_driving_reading which, graph_value target, graph_value rate) {
    graph_value nearer = approach(m, m->readings[which], target, rate);
    GRAPH_SET(m->g, m->readings[which], "if[on, nearer, target]", m->on, nearer, target);
}

static void work_brakes(const machine *m) {
    gltf_graph *g = m->g;
    graph_value emergency = m->controls[SB_DRIVING_EMERGENCY], brake = m->controls[SB_DRIVING_BRAKE];
    graph_value share = GRAPH_EVAL(g, "max[min[brake, 1], 0]", brake), now = m->readings[SB_DRIVING_CYLINDER];
    graph_value most = RATE(emergency_pa), service = RATE(service_pa), full = RATE(pipe_pa), drop = RATE(pipe_drop_pa);
    graph_value cylinder = GRAPH_EVAL(g, "if[emergency, most, share*service]", emergency, most, share, service);
    graph_value pipe = GRAPH_EVAL(g, "if[emergency, 0, full - share*drop]", emergency, full, share, drop);
    graph_value rise = RATE(cylinder_rise_pa_s), fall = RATE(cylinder_fall_pa_s);
    move_pressure(m, SB_DRIVING_CYLINDER, cylinder,
                  GRAPH_EVAL(g, "if[cylinder > now, rise, fall]", cylinder, now, rise, fall));
    move_pressure(m, SB_DRIVING_STRAIGHT_AIR, cylinder, NUMBER(2 * SB_DRIVING_PIPE_PA_S));
    move_pressure(m, SB_DRIVING_EQUALIZING, pipe, NUMBER(2 * SB_DRIVING_PIPE_PA_S));
    move_pressure(m, SB_DRIVING_PIPE, pipe, NUMBER(SB_DRIVING_PIPE_PA_S));
}

static void work_compressor(const machine *m, graph_value before) {
    gltf_graph *g = m->g;
    graph_value air = m->readings[SB_DRIVING_RESERVOIR], runs = m->readings[SB_DRIVING_COMPRESSOR];
    graph_value cylinder = m->readings[SB_DRIVING_CYLINDER], low = RATE(reservoir_low_pa),
                high = RATE(reservoir_high_pa);
    graph_value gain = NUMBER(SB_DRIVING_COMPRESSOR_PA_S), leak = NUMBER(SB_DRIVING_LEAK_PA_S),
                use = NUMBER(SB_DRIVING_AIR_USE);
    graph_value left = GRAPH_EVAL(g, "air + (runs*gain - leak)*dt - use*max[cylinder - before, 0]", air, runs, gain,
                                  leak, m->scope->dt, use, cylinder, before);
    GRAPH_SET(g, air, "max[min[if[on, left, high], high], 0]", m->on, left, high);
    GRAPH_SET(g, runs, "air < if[runs, high, low]", air, runs, high, low);
}

static graph_value wanted_traction(const machine *m) {
    gltf_graph *g = m->g;
    graph_value reverser = m->controls[SB_DRIVING_REVERSER], notch = m->controls[SB_DRIVING_POWER];
    graph_value brake = m->controls[SB_DRIVING_BRAKE], emergency = m->controls[SB_DRIVING_EMERGENCY];
    graph_value speed = m->controls[SB_DRIVING_SPEED_NOW], pull = NUMBER(0);
    graph_value ahead = GRAPH_EVAL(g, "sign[reverser] * speed", reverser, speed);
    for (uint32_t i = 0; i < m->data->traction.count; i++) {
        graph_value its = sb_graph_curve_at(g, &m->scope->placed.asset->curves.at[m->data->traction.at[i]], ahead);
        graph_value below = NUMBER(i);
        pull = GRAPH_EVAL(g, "if[round[notch] > below, its, pull]", notch, below, its, pull);
    }
    return GRAPH_EVAL(g, "if[brake > 0 | emergency, 0, sign[reverser] * pull]", brake, emergency, reverser, pull);
}

static void move_vehicle(const machine *m) {
    gltf_graph *g = m->g;
    graph_value dt = m->scope->dt, before = m->controls[SB_DRIVING_SPEED_NOW], wanted = wanted_traction(m);
    graph_value rise = RATE(power_rise_m_s3), fall = RATE(power_fall_m_s3);
    graph_value jerk = GRAPH_EVAL(g, "if[abs[wanted] > abs[traction], rise, fall]", wanted, m->traction, rise, fall);
    sb_graph_assign(g, m->traction, approach(m, m->traction, wanted, jerk));

    graph_value cylinder = m->readings[SB_DRIVING_CYLINDER], speed = m->readings[SB_DRIVING_SPEED];
    graph_value service = RATE(service_m_s2), full = RATE(service_pa), rolling = RATE(rolling_m_s2),
                drag = RATE(drag_per_m);
    graph_value braking = GRAPH_EVAL(g, "service * cylinder/full", service, cylinder, full);
    graph_value pulled = GRAPH_EVAL(g, "before + traction*dt", before, m->traction, dt);
    GRAPH_SET(g, speed, "sign[pulled] * max[abs[pulled] - (braking + rolling + drag*before*before)*dt, 0]", pulled,
              braking, rolling, drag, before, dt);

    graph_value distance = m->readings[SB_DRIVING_DISTANCE], acceleration = m->readings[SB_DRIVING_ACCELERATION];
    graph_value motors = RATE(motors_brake), above = RATE(motors_brake_above_m_s),
                emergency = m->controls[SB_DRIVING_EMERGENCY];
    GRAPH_SET(g, distance, "distance + (before + speed)/2 * dt", distance, before, speed, dt);
    GRAPH_SET(g, acceleration, "if[dt > 0, (speed - before)/dt, acceleration]", speed, before, dt, acceleration);
    GRAPH_SET(g, m->readings[SB_DRIVING_MOTOR],
              "traction - if[motors & abs[speed] > above & !emergency, sign[speed]*braking, 0]", m->traction, motors,
              speed, above, emergency, braking);
}

static void move_doors(const machine *m, sb_driving_reading doors, sb_driving_control control) {
    graph_value target = m->controls[control], opens = GRAPH_EVAL(m->g, "target != 0", target);
    graph_value opening = RATE(door_opening_s), closing = RATE(door_closing_s);
    graph_value rate = GRAPH_EVAL(m->g, "if[opens, 1/opening, 1/closing]", opens, opening, closing);
    sb_graph_assign(m->g, m->readings[doors], approach(m, m->readings[doors], opens, rate));
}

const char *sb_graph_run_driving(const graph_scope *scope, const void *untyped) {
    gltf_graph *g = scope->p->g;
    machine m = {.scope = scope, .g = g, .data = untyped, .on = sb_graph_variable(g, 0)};
    m.traction = sb_graph_variable(g, 0);
    for (uint32_t i = 0; i < SB_DRIVING_CONTROL_COUNT; i++)
        m.controls[i] = sb_graph_latch(g, sb_graph_formula(scope, &m.data->controls.at[i].ops));
    for (uint32_t i = 0; i < SB_DRIVING_READING_COUNT; i++)
        m.readings[i] = sb_graph_signal(scope, m.data->readings.at[i]);
    graph_value cylinder = sb_graph_latch(g, m.readings[SB_DRIVING_CYLINDER]), zero = sb_graph_number(g, 0);

    sb_graph_if(g, m.controls[SB_DRIVING_ON]);
    work_brakes(&m);
    work_compressor(&m, cylinder);
    move_vehicle(&m);
    move_doors(&m, SB_DRIVING_LEFT_DOORS, SB_DRIVING_LEFT_TARGET);
    move_doors(&m, SB_DRIVING_RIGHT_DOORS, SB_DRIVING_RIGHT_TARGET);
    sb_graph_else(g);
    for (uint32_t i = 0; i < SB_DRIVING_READING_COUNT; i++)
        sb_graph_assign(g, m.readings[i], zero);
    sb_graph_assign(g, m.traction, zero);
    sb_graph_end(g);
    sb_graph_assign(g, m.on, m.controls[SB_DRIVING_ON]);
    return NULL;
}
