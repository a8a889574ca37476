// Drivers, with their groups' timers and states, and their dampers: runtime/step.c and damper.c, said in a graph.
#include "formats/gltf/graph/program.h"

#include "builder/formula_build.h"

// ---- Dampers

// The oscillator's two solutions.
typedef struct solutions {
    graph_value even, odd;
} solutions;

static solutions solve(gltf_graph *g, const sb_damper *damper, graph_value t) {
    double w = damper->frequency_rad_s, zeta = damper->ratio;
    graph_value q = sb_graph_number(g, w * sqrt(fabs(1 - zeta * zeta))), rate = sb_graph_number(g, -zeta * w);
    if (zeta <= 1) {
        graph_value even = GRAPH_EVAL(g, "exp[rate*t] * cos[q*t]", rate, q, t);
        return (solutions){even, GRAPH_EVAL(g, "exp[rate*t] * if[q > 0, sin[q*t]/q, t]", rate, q, t)};
    }
    graph_value slow = GRAPH_EVAL(g, "exp[(rate + q)*t]", rate, q, t);
    graph_value fast = GRAPH_EVAL(g, "exp[(rate - q)*t]", rate, q, t);
    graph_value even = GRAPH_EVAL(g, "(slow + fast)/2", slow, fast);
    return (solutions){even, GRAPH_EVAL(g, "(slow - fast)/(2*q)", slow, fast, q)};
}

static graph_value damp(const graph_scope *scope, const sb_damper *damper, graph_value input) {
    gltf_graph *g = scope->p->g;
    graph_value start = sb_graph_variable(g, 0), target = sb_graph_variable(g, 0), output = sb_graph_variable(g, 0);
    graph_value slope = sb_graph_variable(g, 0), clock = sb_graph_variable(g, 0);
    graph_value w = sb_graph_number(g, damper->frequency_rad_s), zeta = sb_graph_number(g, damper->ratio);
    solutions now = solve(g, damper, clock);

    sb_graph_if(g, GRAPH_EVAL(g, "clock > 1/w", clock, w));
    GRAPH_SET(g, slope,
              "(slope*even - (w*w + zeta*w*slope)*odd) * if[input == output, 1, (target - start)/(input - output)]",
              slope, now.even, now.odd, w, zeta, input, output, target, start);
    sb_graph_assign(g, start, output);
    sb_graph_assign(g, target, input);
    sb_graph_assign(g, clock, GRAPH_APPLY(g, GRAPH_REM, clock, GRAPH_EVAL(g, "1/w", w)));
    sb_graph_end(g);
    GRAPH_SET(g, output, "target + (start - target)*(even + (slope + zeta*w)*odd)", target, start, now.even, now.odd,
              slope, zeta, w);

    sb_graph_if(g, GRAPH_EVAL(g, "settling | output - output != 0", scope->p->settling, output));
    const graph_value settled[] = {start, target, output};
    for (size_t i = 0; i < SB_COUNT(settled); i++)
        sb_graph_assign(g, settled[i], input);
    sb_graph_assign(g, slope, sb_graph_number(g, 0));
    sb_graph_end(g);
    GRAPH_SET(g, clock, "clock + min[dt, 1]", clock, scope->dt);
    return output;
}

// ---- Drivers

// A driver is `held` if some ticks pass it by. It then keeps its value in a variable, as one with memory does.
static graph_value run_driver(graph_scope scope, const sb_driver *driver, bool held) {
    graph_program *p = scope.p;
    const sb_formula *formula = sb_driver_source(driver);
    bool remembers = sb_formula_uses(formula, SB_OP_VALUE);
    if (held || remembers)
        scope.last = sb_graph_variable(p->g, remembers ? 0 : sb_channels[driver->channel].neutral);
    graph_value shown = sb_graph_formula(&scope, formula);
    if (held || remembers)
        sb_graph_assign(p->g, scope.last, shown);
    shown = held || remembers ? scope.last : sb_graph_latch(p->g, shown);
    if (driver->damper.frequency_rad_s > 0)
        shown = damp(&scope, &driver->damper, shown);
    if (driver->channel == SB_CHANNEL_SIGNAL)
        sb_graph_assign(p->g, sb_graph_signal(&scope, driver->signal), shown);
    return p->shown[sb_driver_id(&scope.placed, driver)] = sb_graph_as_float(p->g, shown);
}

// ---- Groups

// Groups with one refresh time keep in step, and so share a timer.
static graph_timer timer_of(graph_program *p, double refresh_s) {
    gltf_graph *g = p->g;
    if (!(refresh_s > 0))
        return (graph_timer){.due = sb_graph_number(g, 1), .dt = p->dt};
    uint32_t *index = sb_map_slot(&p->timer_indices, SB_KEY(refresh_s));
    if (*index == SB_NONE) {
        graph_value waited = sb_graph_variable(g, 0), refresh = sb_graph_number(g, refresh_s);
        graph_timer timer;
        timer.due = sb_graph_latch(g, GRAPH_EVAL(g, "waited >= refresh | steps == 0", waited, refresh, p->steps));
        timer.dt = sb_graph_latch(g, GRAPH_EVAL(g, "dt + waited", p->dt, waited));
        GRAPH_SET(g, waited, "if[due, 0, dt]", timer.due, timer.dt);
        *index = SB_PUSH(p->arena, &p->timers, timer);
    }
    return p->timers.at[*index];
}

// Runs the state driver of a group, and gives the scope the state that it picks.
static void pick_state(graph_scope *scope, const sb_driver *driver, bool held) {
    gltf_graph *g = scope->p->g;
    graph_value count = sb_graph_number(g, scope->placed.asset->groups.at[driver->group].state_count);
    scope->state = sb_graph_variable(g, 0);
    graph_value shown = run_driver(*scope, driver, held);
    graph_value picked = GRAPH_EVAL(g, "if[round[shown] >= 0 & round[shown] < count, round[shown], -1]", shown, count);
    if (held || sb_formula_uses(sb_driver_source(driver), SB_OP_STATE))
        sb_graph_assign(g, scope->state, picked);
    else
        scope->state = picked;
    scope->p->states[sb_group_id(&scope->placed, driver->group)] = scope->state;
}

static void run_group(graph_scope scope, const sb_driver *driver, const sb_driver *end) {
    gltf_graph *g = scope.p->g;
    double refresh_s = scope.placed.asset->groups.at[driver->group].refresh_s;
    bool timed = refresh_s > 0, has_states = driver->channel == SB_CHANNEL_STATE;
    graph_timer timer = timer_of(scope.p, refresh_s);
    scope.dt = timer.dt;
    if (timed) {
        scope.updates = sb_graph_variable(g, -1);
        sb_graph_if(g, timer.due);
        graph_value count = scope.updates;
        GRAPH_SET(g, count, "count + 1", count);
    }
    if (has_states) {
        pick_state(&scope, driver++, timed);
        sb_graph_if(g, GRAPH_EVAL(g, "state >= 0", scope.state));
    }
    for (; driver < end; driver++)
        run_driver(scope, driver, timed || has_states);
    for (int blocks = timed + has_states; blocks--;)
        sb_graph_end(g);
}

void sb_graph_run_drivers(const graph_scope *scope) {
    const sb_asset *asset = scope->placed.asset;
    for (uint32_t first = 0, end; first < asset->drivers.count; first = end) {
        const sb_driver *drivers = asset->drivers.at;
        for (end = first + 1; end < asset->drivers.count && drivers[end].group == drivers[first].group;)
            end++;
        if (drivers[first].group != SB_NONE)
            run_group(*scope, &drivers[first], &drivers[end]);
        for (uint32_t i = first; i < end && drivers[first].group == SB_NONE; i++)
            run_driver(*scope, &drivers[i], false);
    }
}
