// Where signals get their values, and what formulas read. This says in a graph what runtime/step.c does.
#include "formats/gltf/graph/program.h"

graph_scope sb_graph_scope(graph_program *p, const sb_placed_asset *placed) {
    graph_value zero = sb_graph_number(p->g, 0);
    return (graph_scope){.p = p, .placed = *placed, .last = zero, .dt = p->dt, .state = zero, .updates = p->steps};
}

static graph_scope parent_scope(const graph_scope *scope) {
    sb_placed_asset parent = sb_model_placed_asset(scope->p->model, scope->placed.parent);
    return sb_graph_scope(scope->p, &parent);
}

// An input that is read before it is fed holds the last tick's value, so it needs a variable as much as a variable
// does.
static graph_value signal_at(graph_program *p, uint32_t slot) {
    if (!p->signals[slot])
        p->signals[slot] = sb_graph_variable(p->g, sb_model_signal(p->model, slot)->initial);
    return p->signals[slot];
}

graph_value sb_graph_signal(const graph_scope *scope, uint32_t signal) {
    return signal_at(scope->p, sb_signal_slot(&scope->placed, signal));
}

// ---- Formulas

// The nearest asset that declares the member has it. Otherwise it is the outermost bare name.
static graph_value member(const graph_scope *scope, uint32_t family, graph_value index) {
    gltf_graph *g = scope->p->g;
    uint32_t outer = sb_signal_source_of(&scope->placed, family).parent_signal;
    graph_value result = sb_graph_signal(scope, family);
    if (outer != SB_NONE) {
        graph_scope above = parent_scope(scope);
        result = member(&above, outer, index);
    }
    for (uint32_t i = 0; i < scope->placed.asset->signals.count; i++) {
        const sb_signal *signal = &scope->placed.asset->signals.at[i];
        if (signal->family != family)
            continue;
        graph_value number = sb_graph_number(g, signal->member), own = sb_graph_signal(scope, i);
        result = GRAPH_EVAL(g, "if[round[index] == number, own, result]", index, number, own, result);
    }
    return result;
}

static graph_value random_share(const graph_scope *scope, const sb_op *op) {
    if (op->code == SB_OP_RANDOM)
        return GRAPH_APPLY(scope->p->g, GRAPH_RANDOM, 0);
    sb_op draw[] = {{.code = SB_OP_NUMBER, .number = 0}, {.code = SB_OP_NUMBER, .number = 1}, *op};
    sb_scope seeded = {.seed = scope->p->w->exporter->play.seed + scope->placed.id};
    return sb_graph_number(scope->p->g, sb_formula_eval(&(sb_formula){.at = draw, .count = SB_COUNT(draw)}, &seeded));
}

static graph_value leaf(const void *context, const sb_op *op, const graph_value *operands) {
    const graph_scope *scope = context;
    const graph_program *p = scope->p;
    switch (op->code) {
    case SB_OP_SIGNAL: return sb_graph_signal(scope, op->index);
    case SB_OP_MEMBER: return member(scope, op->index, operands[0]);
    case SB_OP_ELAPSED: return p->elapsed;
    case SB_OP_VALUE: return scope->last;
    case SB_OP_DELTA: return scope->dt;
    case SB_OP_STATE: return scope->state;
    case SB_OP_UPDATES: return scope->updates;
    case SB_OP_CURVE: return sb_graph_curve_at(p->g, &scope->placed.asset->curves.at[op->index], operands[0]);
    case SB_OP_TIME: {
        graph_value clock = sb_graph_number(p->g, sb_instance_time(p->w->recording->rest)), since = p->elapsed;
        return GRAPH_EVAL(p->g, "clock + since", clock, since);
    }
    default: {
        graph_value low = operands[0], high = operands[1], share = random_share(scope, op);
        return GRAPH_EVAL(p->g, "low + (high - low)*share", low, high, share);
    }
    }
}

graph_value sb_graph_formula(const graph_scope *scope, const sb_formula *formula) {
    return sb_graph_finite_or_zero(scope->p->g, sb_graph_translate(scope->p->g, formula, leaf, scope));
}

// ---- Inputs

static graph_value given_by_host(const graph_scope *scope, uint32_t signal) {
    return scope->p->host[sb_signal_slot(&scope->placed, signal)].given;
}

// Whether a binding or the parent gives the input its value.
static graph_value is_fed(const graph_scope *scope, uint32_t signal) {
    sb_signal_source source = sb_signal_source_of(&scope->placed, signal);
    if (source.binding || source.parent_signal == SB_NONE)
        return sb_graph_number(scope->p->g, source.binding != NULL);
    graph_scope above = parent_scope(scope);
    return sb_graph_is_set(&above, source.parent_signal);
}

graph_value sb_graph_is_set(const graph_scope *scope, uint32_t signal) {
    gltf_graph *g = scope->p->g;
    if (scope->placed.asset->signals.at[signal].kind > SB_SIGNAL_PARAMETER)
        return sb_graph_number(g, 1);
    graph_value fed = is_fed(scope, signal), given = given_by_host(scope, signal);
    return given ? GRAPH_EVAL(g, "fed | given == given", fed, given) : fed;
}

static graph_value measure(const graph_scope *scope, sb_measure what) {
    gltf_graph *g = scope->p->g;
    graph_value to = sb_graph_to_camera(scope->p, scope->placed.anchor), parts = GRAPH_APPLY(g, GRAPH_EXTRACT3, to);
    graph_value right = GRAPH_APPLY(g, GRAPH_NEG, sb_graph_socket(g, parts, "0", GRAPH_FLOAT));
    graph_value up = sb_graph_socket(g, parts, "1", GRAPH_FLOAT), forward = sb_graph_socket(g, parts, "2", GRAPH_FLOAT);
    switch (what) {
    case SB_MEASURE_RIGHT: return right;
    case SB_MEASURE_UP: return up;
    case SB_MEASURE_FORWARD: return forward;
    case SB_MEASURE_PITCH: return GRAPH_APPLY(g, GRAPH_ATAN2, up, GRAPH_APPLY(g, GRAPH_NEG, forward));
    case SB_MEASURE_YAW: return GRAPH_APPLY(g, GRAPH_ATAN2, GRAPH_APPLY(g, GRAPH_NEG, forward), right);
    default: return GRAPH_APPLY(g, GRAPH_LENGTH, to);
    }
}

static graph_value tie_counts(const graph_scope *scope, uint32_t index) {
    const sb_signal *signals = scope->placed.asset->signals.at;
    graph_value counts = sb_graph_number(scope->p->g, 1);
    SB_EACH (const sb_op, op, signals[index].tie) {
        if (op->code != SB_OP_SIGNAL || op->index <= index || !sb_signal_is_tied(&signals[op->index]))
            continue;
        graph_value set = sb_graph_is_set(scope, op->index);
        counts = GRAPH_EVAL(scope->p->g, "counts & set", counts, set);
    }
    return counts;
}

static graph_value either(gltf_graph *g, graph_value condition, graph_value then, graph_value otherwise) {
    return GRAPH_EVAL(g, "if[condition, then, otherwise]", condition, then, otherwise);
}

// The value of an input that the host has not set, from the last in the order of precedence to the first.
static graph_value fed_value(const graph_scope *scope, uint32_t index) {
    gltf_graph *g = scope->p->g;
    const sb_signal *signal = &scope->placed.asset->signals.at[index];
    sb_signal_source source = sb_signal_source_of(&scope->placed, index);
    graph_scope above = scope->placed.placement ? parent_scope(scope) : *scope;
    if (source.binding)
        return sb_graph_formula(&above, source.binding);
    graph_value passed = source.parent_signal != SB_NONE ? sb_graph_signal(&above, source.parent_signal)
                         : signal->family != SB_NONE     ? sb_graph_signal(scope, signal->family)
                                                         : sb_graph_number(g, signal->initial);
    graph_value own = passed;
    if (signal->follows.count) {
        own = sb_graph_formula(scope, &signal->follows);
    } else if (signal->tie.count) {
        graph_value tied = sb_graph_formula(scope, &signal->tie);
        own = either(g, tie_counts(scope, index), tied, own);
    }
    if (signal->measure)
        own = either(g, scope->p->has_camera, measure(scope, signal->measure), own);
    return either(g, is_fed(scope, index), passed, own);
}

static void feed(const graph_scope *scope, uint32_t signal, graph_value value) {
    graph_value *known = &scope->p->signals[sb_signal_slot(&scope->placed, signal)];
    if (*known)
        sb_graph_assign(scope->p->g, *known, value);
    else
        *known = sb_graph_latch(scope->p->g, value);
}

void sb_graph_feed_inputs(const graph_scope *scope) {
    const sb_asset *asset = scope->placed.asset;
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        uint32_t watched = sb_signal_source_of(&scope->placed, i).watched_slot;
        if (watched != SB_NONE)
            feed(scope, i, signal_at(scope->p, watched));
    }
    SB_EACH (const uint32_t, input, *sb_asset_input_order(&scope->placed)) {
        graph_value fed = fed_value(scope, *input), given = given_by_host(scope, *input);
        feed(scope, *input, given ? GRAPH_EVAL(scope->p->g, "if[given == given, given, fed]", given, fed) : fed);
    }
}
