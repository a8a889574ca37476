// What comes of one case: worked out in one step where the input's effect takes no time, and otherwise simulated.
#include "formats/maszyna/write/surveyor.h"

#include "base/hash.h"

#define QUIET_S 5.0         // a simulation ends once nothing has changed for this long
#define STARTUP_S 1.0       // an output may take this long to find its state
#define CLOCK_MARGIN_S 1e-9 // keeps rounding from taking a stopped clock back over midnight
// A part that jumps with its input is given this long. One that follows a slider would have travelled with it.
#define SLIDE_S 2.0
#define JUMP_S 1.0

bool sb_mz_afford(sb_mz_surveyor *s, double steps) {
    return sb_budget_spend(&s->budget, steps * s->step_work + sb_model_node_count(s->survey.model));
}

sb_instance *sb_mz_start(const sb_mz_surveyor *s, sb_arena *arena, sb_diags *diags) {
    sb_run run = sb_run_start(arena, s->survey.model, &s->play, diags);
    sb_run_step(&run);
    return run.instance;
}

void sb_mz_set_alone(const sb_mz_surveyor *s, sb_instance *instance, const sb_input *input, double value) {
    const sb_asset *asset = sb_model_asset(s->survey.model);
    for (uint32_t i = 0; i < asset->signals.count; i++)
        if (asset->signals.at[i].family == input->slot && asset->signals.at[i].kind == SB_SIGNAL_INPUT)
            sb_instance_set(instance, i, sb_instance_get(s->survey.rest, i));
    sb_instance_set(instance, input->slot, value);
}

sb_mz_case *sb_mz_add_case(sb_mz_surveyor *s, const sb_input *input, double value) {
    sb_mz_case c = {
        .input = input,
        .value = value,
        .states = SB_NEW(s->arena, sb_mz_switch_state, s->survey.switches.count),
        .travels = SB_NEW(s->arena, sb_mz_travel, s->survey.motions.count),
    };
    SB_PUSH(s->arena, &s->survey.cases, c);
    return &SB_LAST(s->survey.cases);
}

uint64_t sb_mz_mix(uint64_t hash, double value) {
    const double pair[] = {(double)(hash >> 11), value + 0.0};
    return sb_hash(pair, sizeof pair);
}

// Stores a motion's travel in a case. `from` is where the motion was before. Events always take time, so a travel
// with no speed of its own is given one.
static void set_travel(sb_mz_surveyor *s, const sb_instance *instance, sb_mz_case *c, uint32_t index, double from,
                       sb_mz_travel travel) {
    sb_mz_motion *motion = &s->survey.motions.at[index];
    double way = fabs(travel.goal - from);
    if (c->input && travel.speed == 0 && way > SB_MZ_STILL)
        travel.speed = way / (motion->keys_s > 0                       ? motion->keys_s
                              : c->input->control == SB_CONTROL_SLIDER ? SLIDE_S
                                                                       : JUMP_S);
    c->travels[index] = travel;
    bool lacks_axis = motion->driver->channel == SB_CHANNEL_QUAT_X && sb_length(motion->axis) == 0;
    if (lacks_axis && c->input && travel.goal > SB_MZ_STILL)
        motion->axis = sb_mz_turn_axis(s, motion, instance);
}

// ---- In one step

// Outputs that change by themselves are out of this input's reach, so they do what they do at rest.
void sb_mz_evaluate(sb_mz_surveyor *s, sb_instance *instance, sb_mz_case *c) {
    const sb_mz_case *rest = s->survey.cases.at, *before = c[-1].input == c->input ? c - 1 : rest;
    bool returns = c->value == sb_instance_get(s->survey.rest, c->input->slot);
    sb_mz_set_alone(s, instance, c->input, c->value);
    sb_instance_settle(instance);
    sb_instance_step(instance, 0);
    for (uint32_t i = 0; i < s->survey.switches.count; i++) {
        sb_mz_switch *output = &s->survey.switches.at[i];
        c->states[i] =
            output->animated ? rest->states[i] : (sb_mz_switch_state){.on = sb_mz_is_on(s, output, instance)};
        output->signature = sb_mz_mix(output->signature, !output->animated && c->states[i].on != output->at_rest);
    }
    for (uint32_t i = 0; i < s->survey.motions.count; i++) {
        const sb_mz_motion *motion = &s->survey.motions.at[i];
        sb_mz_travel travel = {.happens = true, .goal = sb_mz_displacement(s, motion, instance, SB_MZ_HEADING)};
        if (motion->solved || motion->scheduled)
            travel = motion->solved ? sb_mz_solve_travel(s, motion, instance) : rest->travels[i];
        set_travel(s, instance, c, i, (returns ? before : rest)->travels[i].goal, travel);
    }
}

// ---- Over time

typedef struct switch_log {
    bool on;
    sb_indices edges; // the steps at which it changed
} switch_log;

typedef struct motion_log {
    SB_ARRAY(double) path; // its displacement at each step
    double goal;           // where it is heading,
    uint32_t goal_step;    // and since which step
} motion_log;

typedef struct simulation {
    sb_mz_surveyor *surveyor;
    sb_arena *arena;
    sb_instance *instance;
    bool clock_stopped;
    uint32_t steps; // that have been logged
    switch_log *switches;
    motion_log *motions;
} simulation;

// Returns whether anything is still changing.
static bool log_step(simulation *sim) {
    const sb_mz_surveyor *s = sim->surveyor;
    bool changes = false;
    for (uint32_t i = 0; i < s->survey.switches.count; i++) {
        switch_log *log = &sim->switches[i];
        if (sb_mz_is_on(s, &s->survey.switches.at[i], sim->instance) == log->on)
            continue;
        log->on = !log->on;
        SB_PUSH(sim->arena, &log->edges, sim->steps);
        changes = true;
    }
    for (uint32_t i = 0; i < s->survey.motions.count; i++) {
        const sb_mz_motion *motion = &s->survey.motions.at[i];
        motion_log *log = &sim->motions[i];
        double now = sb_mz_displacement(s, motion, sim->instance, SB_MZ_SHOWN);
        double goal = sb_mz_displacement(s, motion, sim->instance, SB_MZ_HEADING);
        SB_PUSH(sim->arena, &log->path, now);
        if (fabs(goal - log->goal) > SB_MZ_STILL) {
            log->goal = goal;
            log->goal_step = sim->steps;
        }
        changes |= !motion->irregular && motion->scheduled == sim->clock_stopped &&
                   (log->goal_step == sim->steps || fabs(now - goal) > fabs(goal) / 100 + SB_MZ_STILL);
    }
    sim->steps++;
    return changes;
}

static void run(simulation *sim, bool may_end_early) {
    double clock_s = sb_instance_time(sim->surveyor->survey.rest);
    log_step(sim);
    for (double quiet_s = 0; sim->steps * SB_MZ_STEP_S < SB_MZ_CASE_S && (quiet_s < QUIET_S || !may_end_early);) {
        if (sim->clock_stopped)
            sb_instance_set_time(sim->instance, clock_s + CLOCK_MARGIN_S - SB_MZ_STEP_S);
        sb_instance_step(sim->instance, SB_MZ_STEP_S);
        quiet_s = log_step(sim) ? 0 : quiet_s + SB_MZ_STEP_S;
    }
}

// A switch blinks if, its first two changes aside, it keeps one period to the end.
static sb_mz_switch_state state_of(const switch_log *log, uint32_t steps) {
    const uint32_t *edges = log->edges.at;
    sb_mz_switch_state steady = {.on = log->on};
    if (log->edges.count < 5)
        return steady;
    uint32_t last = log->edges.count - 1, periods = (last - 2) / 2, first = last - 2 * periods;
    double period = (double)(edges[last] - edges[first]) / periods, in_last_state = 0;
    for (uint32_t i = first; i < last; i += 2) {
        if (fabs(edges[i + 2] - edges[i] - period) > 2)
            return steady;
        in_last_state += (double)(edges[i + 1] - edges[i]) / periods;
    }
    if (steps - edges[last] > period)
        return steady;
    return (sb_mz_switch_state){
        .on = true,
        .period_s = period * SB_MZ_STEP_S,
        .on_s = (log->on ? in_last_state : period - in_last_state) * SB_MZ_STEP_S,
        .phase_s = edges[log->on ? last : last - 1] * SB_MZ_STEP_S,
    };
}

// The first step at which the motion has gone that share of its way.
static uint32_t step_past(const motion_log *log, double share) {
    const double *path = log->path.at;
    uint32_t step = 0;
    while (step + 1 < log->path.count && (path[step] - path[0]) / (log->goal - path[0]) < share)
        step++;
    return step;
}

// Events move parts at a constant speed. It is measured between a tenth and nine tenths of the way, which leaves out
// easing.
static sb_mz_travel travel_of(const motion_log *log) {
    const double *path = log->path.at;
    sb_mz_travel travel = {.happens = (log->path.count - log->goal_step) * SB_MZ_STEP_S > STARTUP_S, .goal = log->goal};
    if (fabs(travel.goal - path[0]) <= SB_MZ_STILL)
        return travel;
    uint32_t from = step_past(log, 0.1), to = step_past(log, 0.9);
    if (to > from + 1 && path[to] != path[from]) {
        travel.speed = fabs(path[to] - path[from]) / ((to - from) * SB_MZ_STEP_S);
        travel.delay_s = fmax(from * SB_MZ_STEP_S - fabs(path[from] - path[0]) / travel.speed, 0);
    }
    return travel;
}

static void store_switches(const simulation *sim, sb_mz_case *c) {
    sb_mz_survey *survey = &sim->surveyor->survey;
    for (uint32_t i = 0; i < survey->switches.count; i++) {
        sb_mz_switch *output = &survey->switches.at[i];
        const sb_indices *edges = &sim->switches[i].edges;
        if (output->scheduled != sim->clock_stopped)
            continue;
        c->states[i] = state_of(&sim->switches[i], sim->steps);
        const uint64_t history[] = {output->signature,
                                    edges->count ? sb_hash(edges->at, edges->count * sizeof *edges->at) : 0};
        output->signature = sb_hash(history, sizeof history);
        if (c->input || !edges->count)
            continue;
        output->animated = true;
        output->irregular = c->states[i].period_s == 0 && SB_LAST(*edges) * SB_MZ_STEP_S > STARTUP_S;
    }
}

static void store_motions(const simulation *sim, sb_mz_case *c) {
    sb_mz_surveyor *s = sim->surveyor;
    for (uint32_t i = 0; i < s->survey.motions.count; i++) {
        sb_mz_motion *motion = &s->survey.motions.at[i];
        const motion_log *log = &sim->motions[i];
        if (motion->scheduled != sim->clock_stopped)
            continue;
        sb_mz_travel travel = motion->solved ? sb_mz_solve_travel(s, motion, sim->instance) : travel_of(log);
        set_travel(s, sim->instance, c, i, log->path.at[0], travel);
        motion->irregular |=
            !c->input && !motion->solved && log->goal_step > 0 && (!travel.happens || !sim->clock_stopped);
    }
}

void sb_mz_simulate(sb_mz_surveyor *s, sb_instance *instance, sb_mz_case *c, bool clock_stopped) {
    simulation sim = {
        .surveyor = s, .arena = sb_arena_child(s->arena), .instance = instance, .clock_stopped = clock_stopped};
    sim.switches = SB_NEW(sim.arena, switch_log, s->survey.switches.count);
    sim.motions = SB_NEW(sim.arena, motion_log, s->survey.motions.count);
    for (uint32_t i = 0; i < s->survey.switches.count; i++)
        sim.switches[i].on = s->survey.switches.at[i].at_rest;
    sb_instance_set_time(instance, sb_instance_time(s->survey.rest));
    if (c->input)
        sb_mz_set_alone(s, instance, c->input, c->value);
    run(&sim, c->input != NULL);
    store_switches(&sim, c);
    store_motions(&sim, c);
    sb_arena_free(sim.arena);
}
