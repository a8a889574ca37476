#include "formats/openbve/animated/inlining.h"

#include "analysis/dependencies.h"
#include "analysis/recurrence.h"
#include "base/number.h"
#include "builder/formula_build.h"
#include "formats/openbve/animated/variables.h"

// Marks in `of_signal` and `of_driver`.
#define NOT_YET SB_NONE
#define UNDER_WAY (SB_NONE - 1)

enum { DEEPEST_CHAIN = 200 }; // of variables that read variables

static uint32_t *filled_with_none(sb_arena *arena, size_t count) {
    return memset(SB_NEW(arena, uint32_t, count), 0xFF, count * sizeof(uint32_t));
}

sb_inliner sb_inliner_for(sb_bve_output *output, sb_expr_builder *exprs, const sb_instance *instance) {
    const sb_model *model = sb_instance_model(instance);
    sb_inliner in = {
        .output = output,
        .exprs = exprs,
        .model = model,
        .instance = instance,
        .own_car = -1,
        .of_signal = filled_with_none(exprs->arena, sb_model_count(model).signals),
        .of_driver = filled_with_none(exprs->arena, sb_model_count(model).drivers),
        .writers = filled_with_none(exprs->arena, sb_model_count(model).signals),
        .pickers = filled_with_none(exprs->arena, sb_model_count(model).groups),
    };
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);) {
        const sb_asset *asset = placed.asset;
        for (uint32_t i = 0; i < asset->drivers.count; i++) {
            const sb_driver *driver = &asset->drivers.at[i];
            if (driver->channel == SB_CHANNEL_SIGNAL)
                in.writers[sb_signal_slot(&placed, driver->signal)] = i;
            else if (driver->channel == SB_CHANNEL_STATE && driver->group != SB_NONE)
                in.pickers[sb_group_id(&placed, driver->group)] = i;
        }
    }
    return in;
}

static const char *asset_name(const sb_placed_asset *placed) {
    return placed->asset->name;
}

static const sb_signal *signal_of(const sb_placed_asset *placed, uint32_t signal) {
    return &placed->asset->signals.at[signal];
}

static uint32_t inline_signal(sb_inliner *inliner, const sb_placed_asset *placed, uint32_t signal);

// ---- Formulas

// The expressions that stand for a formula's `value`, `delta`, `currentState` and `updates`.
typedef struct memory {
    uint32_t value, delta, updates, state;
    uint32_t variable;    // the variable that the formula writes, which reads as its `value`; or SB_NONE
    bool speed_is_travel; // each `speed` is to read the odometer
} memory;

static uint32_t inline_member(sb_inliner *in, const sb_placed_asset *placed, uint32_t family, uint32_t index) {
    sb_expr_builder *exprs = in->exprs;
    const sb_openbve_variable *known = sb_openbve_variable_named(sb_str_of(signal_of(placed, family)->name));
    if (known && known->indexing != SB_INDEX_NEVER)
        return sb_expr_variable(exprs, known->name, index);
    uint32_t result = inline_signal(in, placed, family), whole = sb_expr_unary(exprs, SB_OP_ROUND, index);
    for (uint32_t i = family + 1; i < placed->asset->signals.count; i++)
        if (signal_of(placed, i)->family == family)
            result = sb_expr_if(exprs, sb_expr_with(exprs, whole, SB_OP_EQUAL, signal_of(placed, i)->member),
                                inline_signal(in, placed, i), result);
    return result;
}

static uint32_t as_travel(sb_expr_builder *exprs, uint32_t expr) {
    sb_expression t = exprs->graph.list.at[expr];
    const char *name = t.code == SB_OP_SIGNAL || t.code == SB_OP_MEMBER ? exprs->asset.signals.at[t.index].name : "";
    if (strcmp(name, "speed") != 0 && strcmp(name, "speedometer") != 0)
        return expr;
    return sb_expr_variable(exprs, "odometer", t.code == SB_OP_MEMBER ? t.operands[0] : SB_NONE);
}

// OpenBVE draws a random number once only if both bounds are plain numbers. A unique index keeps two draws from being
// merged.
static uint32_t inline_random(sb_expr_builder *exprs, sb_opcode code, uint32_t low, uint32_t high) {
    bool is_plain =
        sb_expr_is_number(exprs, low) && sb_expr_is_number(exprs, high) && sb_expr_at_rest(exprs, high) >= 0;
    if (code == SB_OP_RANDOM || is_plain)
        return sb_expr_make(exprs, code, exprs->graph.list.count, low, high, 0);
    uint32_t share = inline_random(exprs, code, sb_expr_number(exprs, 0), sb_expr_number(exprs, 1));
    uint32_t range = sb_expr_binary(exprs, high, SB_OP_SUBTRACT, low);
    return sb_expr_binary(exprs, low, SB_OP_ADD, sb_expr_binary(exprs, range, SB_OP_MULTIPLY, share));
}

static uint32_t stand_in(sb_expr_builder *exprs, sb_expr_stand_in what, uint32_t expr) {
    return sb_expr_is_number(exprs, expr) ? expr : sb_expr_make(exprs, SB_EXPR_STAND_IN, what, 0, expr, 0);
}

static uint32_t elapsed(sb_expr_builder *exprs) {
    return stand_in(exprs, SB_FOR_ELAPSED, sb_expr_leaf(exprs, SB_OP_TIME));
}

static uint32_t steps_taken(sb_inliner *in) {
    double rate_hz = in->output->exporter->options->rate_hz;
    return sb_expr_unary(in->exprs, SB_OP_FLOOR, sb_expr_with(in->exprs, elapsed(in->exprs), SB_OP_MULTIPLY, rate_hz));
}

static uint32_t inline_op(sb_inliner *in, const sb_placed_asset *placed, const sb_op *op, const uint32_t *x,
                          const memory *m) {
    sb_expr_builder *exprs = in->exprs;
    switch (op->code) {
    case SB_OP_NUMBER: return sb_expr_number(exprs, op->number);
    case SB_OP_SIGNAL: return op->index == m->variable ? m->value : inline_signal(in, placed, op->index);
    case SB_OP_MEMBER: return inline_member(in, placed, op->index, x[0]);
    case SB_OP_ELAPSED: return elapsed(exprs);
    case SB_OP_UPDATES: return m->updates != SB_NONE ? m->updates : steps_taken(in);
    case SB_OP_VALUE: return m->value;
    case SB_OP_DELTA: return m->delta;
    case SB_OP_STATE: return m->state;
    case SB_OP_CURVE: return sb_expr_curve(exprs, &placed->asset->curves.at[op->index], x[0]);
    case SB_OP_RANDOM:
    case SB_OP_RANDOM_ONCE: return inline_random(exprs, op->code, x[0], x[1]);
    default: return sb_expr_make(exprs, op->code, 0, x[0], x[1], x[2]);
    }
}

static uint32_t inline_formula(sb_inliner *in, const sb_placed_asset *placed, const sb_formula *formula,
                               const memory *m) {
    uint32_t *stack = SB_NEW(in->exprs->arena, uint32_t, SB_MIN(formula->count, SB_FORMULA_STACK) + 3), top = 0;
    SB_EACH (const sb_op, op, *formula) {
        top -= sb_op_operands(op->code);
        uint32_t expr = inline_op(in, placed, op, &stack[top], m);
        stack[top++] = m->speed_is_travel ? as_travel(in->exprs, expr) : expr;
    }
    return stack[0];
}

static uint32_t inline_without_memory(sb_inliner *in, const sb_placed_asset *placed, const sb_formula *formula) {
    uint32_t zero = sb_expr_number(in->exprs, 0);
    return inline_formula(in, placed, formula, &(memory){zero, zero, SB_NONE, zero, SB_NONE, false});
}

// ---- Memory
//
// A formula that is inlined into another cannot keep its `value` and `delta`, which would then be the outer formula's.
// A timer, a fade or a wheel is therefore written as one long step from rest: a step as long as the time of day, or as
// the distance travelled.

// What the recurrence does at the given speed, with every other variable at 1.
static sb_recurrence recurrence_at_speed(const sb_expr_builder *exprs, const sb_formula *formula, double *signals,
                                         double speed) {
    for (uint32_t i = 0; i < exprs->asset.signals.count; i++)
        signals[i] = sb_str_starts_nocase(sb_str_of(exprs->asset.signals.at[i].name), "speed") ? speed : 1;
    return sb_recurrence_at(formula, &(sb_scope){.signals = signals});
}

typedef enum long_step { OF_NO_USE, OF_TIME, OF_TRAVEL } long_step;

// One long step equals many short ones only if the value grows in proportion to `delta`.
static long_step long_step_for(const sb_expr_builder *exprs, uint32_t exact) {
    if (sb_expr_is_too_long(exprs, exact))
        return OF_NO_USE;
    sb_arena *scratch = sb_arena_child(exprs->arena);
    sb_formula formula = sb_expr_spell(exprs, scratch, exact, &(sb_spelling){.group = SB_NONE});
    double *signals = SB_NEW(scratch, double, exprs->asset.signals.count);
    sb_recurrence slow = recurrence_at_speed(exprs, &formula, signals, 1);
    sb_recurrence fast = recurrence_at_speed(exprs, &formula, signals, 2);
    sb_arena_free(scratch);
    if (slow.kind == SB_RECURRENCE_OTHER || slow.exponential || slow.per_update != 0)
        return OF_NO_USE;
    bool follows_speed = slow.per_second != 0 && fabs(fast.per_second / slow.per_second - 2) < 1e-9;
    return follows_speed ? OF_TRAVEL : OF_TIME;
}

// A driver may also remember its last value by reading the variable that it writes.
static bool has_memory(sb_arena *arena, const sb_formula *formula, uint32_t variable) {
    bool found = sb_formula_sources(formula) & (SB_READS(VALUE) | SB_READS(DELTA));
    sb_indices signals = variable == SB_NONE ? (sb_indices){0} : sb_formula_signals(arena, formula);
    SB_EACH (const uint32_t, signal, signals)
        found |= *signal == variable;
    return found;
}

static uint32_t inline_with_memory(sb_inliner *in, const sb_placed_asset *placed, const sb_formula *formula, memory m) {
    sb_expr_builder *exprs = in->exprs;
    uint32_t zero = m.updates = sb_expr_number(exprs, 0);
    m.value = sb_expr_leaf(exprs, SB_OP_VALUE);
    m.delta = sb_expr_leaf(exprs, SB_OP_DELTA);
    uint32_t exact = inline_formula(in, placed, formula, &m);

    long_step step = long_step_for(exprs, exact);
    m.value = zero;
    m.speed_is_travel = step == OF_TRAVEL;
    m.delta = step == OF_TIME ? sb_expr_leaf(exprs, SB_OP_TIME) : sb_expr_number(exprs, step == OF_TRAVEL);
    uint32_t settled = inline_formula(in, placed, formula, &m);
    if (sb_formula_sources(formula) & SB_READS(UPDATES))
        return stand_in(exprs, SB_FOR_STEPS, settled);
    return exact == settled ? exact : sb_expr_make(exprs, SB_EXPR_KEPT, SB_FOR_MEMORY, exact, settled, 0);
}

// ---- Drivers

static uint32_t current_state(sb_inliner *in, const sb_placed_asset *placed, const sb_driver *driver) {
    sb_expr_builder *exprs = in->exprs;
    uint32_t group = driver->group, shown = sb_expr_number(exprs, 0);
    uint32_t picker = group == SB_NONE ? SB_NONE : in->pickers[sb_group_id(placed, group)];
    if (picker == SB_NONE)
        return shown;
    const sb_driver *picking = &placed->asset->drivers.at[picker];
    if (picking != driver)
        shown = sb_expr_unary(exprs, SB_OP_ROUND, sb_inline_driver(in, placed, picking));
    if (picking != driver && sb_expr_is_number(exprs, shown))
        return shown;
    return sb_expr_make(exprs, SB_EXPR_STATE, sb_group_id(placed, group), sb_expr_leaf(exprs, SB_OP_STATE), shown, 0);
}

uint32_t sb_inline_driver(sb_inliner *inliner, const sb_placed_asset *placed, const sb_driver *driver) {
    uint32_t *expr = &inliner->of_driver[sb_driver_id(placed, driver)];
    if (*expr != NOT_YET)
        return *expr;
    const sb_formula *formula = sb_driver_source(driver);
    memory m = {.updates = SB_NONE, .variable = driver->signal};
    if (sb_formula_sources(formula) & SB_READS(STATE))
        m.state = current_state(inliner, placed, driver);
    return *expr = has_memory(inliner->exprs->arena, formula, driver->signal)
                       ? inline_with_memory(inliner, placed, formula, m)
                       : inline_formula(inliner, placed, formula, &m);
}

// ---- Signals

static uint32_t held(sb_inliner *in, const sb_placed_asset *placed, uint32_t signal) {
    return sb_expr_number(in->exprs, sb_instance_get(in->instance, sb_signal_slot(placed, signal)));
}

// Dusk is from 18:00 to 19:00, and dawn from 05:00 to 06:00.
static uint32_t darkness_by_the_clock(sb_expr_builder *exprs) {
    uint32_t hours = sb_expr_with(exprs, sb_expr_leaf(exprs, SB_OP_TIME), SB_OP_DIVIDE, 3600);
    uint32_t from_noon = sb_expr_with(exprs, sb_expr_with(exprs, hours, SB_OP_MOD, 24), SB_OP_SUBTRACT, 12);
    uint32_t past_dusk = sb_expr_with(exprs, sb_expr_unary(exprs, SB_OP_ABS, from_noon), SB_OP_SUBTRACT, 6);
    return stand_in(exprs, SB_FOR_DARKNESS,
                    sb_expr_with(exprs, sb_expr_with(exprs, past_dusk, SB_OP_MAX, 0), SB_OP_MIN, 1));
}

// The expression for an input that comes from outside the model, or SB_NONE if OpenBVE has none.
static uint32_t openbve_variable(const sb_inliner *in, const sb_placed_asset *placed, const sb_signal *s) {
    sb_expr_builder *exprs = in->exprs;
    bool is_member = s->family != SB_NONE;
    const sb_openbve_variable *known =
        sb_openbve_variable_named(sb_str_of((is_member ? signal_of(placed, s->family) : s)->name));
    if (!known || s->kind != SB_SIGNAL_INPUT || (is_member && known->indexing == SB_INDEX_NEVER))
        return SB_NONE;
    bool is_of_own_car = in->own_car >= 0 && s->member == in->own_car;
    bool has_index = (is_member && !is_of_own_car) || known->needs_index || known->indexing == SB_INDEX_ALWAYS;
    return sb_expr_variable(exprs, known->name, has_index ? sb_expr_number(exprs, is_member ? s->member : 0) : SB_NONE);
}

// Whether the signal is bound or computed, here or above.
static bool is_fed(const sb_placed_asset *placed, uint32_t signal) {
    sb_signal_source source = sb_signal_source_of(placed, signal);
    if (signal_of(placed, signal)->kind == SB_SIGNAL_VARIABLE || source.binding)
        return true;
    if (source.parent_signal == SB_NONE)
        return false;
    sb_placed_asset parent = sb_model_placed_asset(placed->model, placed->parent);
    return is_fed(&parent, source.parent_signal);
}

// Tries an input's sources in the order that scene.h gives.
static uint32_t inline_input(sb_inliner *in, const sb_placed_asset *placed, uint32_t signal) {
    const sb_signal *s = signal_of(placed, signal);
    if (placed->placement) {
        sb_placed_asset parent = sb_model_placed_asset(in->model, placed->parent);
        sb_signal_source source = sb_signal_source_of(placed, signal);
        if (source.binding)
            return inline_without_memory(in, &parent, source.binding);
        uint32_t above = source.parent_signal;
        if (above != SB_NONE && (!s->follows.count || s->measure || is_fed(&parent, above)))
            return inline_signal(in, &parent, above);
    }
    if (s->follows.count && !s->measure)
        return inline_without_memory(in, placed, &s->follows);

    uint32_t expr = openbve_variable(in, placed, s);
    if (expr != SB_NONE)
        return expr;
    bool is_set = sb_instance_is_set(in->instance, sb_signal_slot(placed, signal));
    if (s->family != SB_NONE && !is_set && signal_of(placed, s->family)->follows.count)
        return inline_signal(in, placed, s->family);
    if (s->role == SB_ROLE_DARKNESS && !is_set)
        return darkness_by_the_clock(in->exprs);
    expr = held(in, placed, signal);
    if (s->kind == SB_SIGNAL_INPUT && !is_set && s->role != SB_ROLE_CLIP) // a clip gets a message of its own
        SB_BVE_LOSE(in->output, SB_DIAG_DROPPED, asset_name(placed), "input",
                    "OpenBVE has no '%s', so it stays at %s; choose a value with --set, or a formula with --map",
                    s->name, sb_number_text(sb_expr_at_rest(in->exprs, expr)).at);
    return expr;
}

static uint32_t inline_watch(sb_inliner *in, const sb_placed_asset *placed, uint32_t signal) {
    uint32_t slot = sb_signal_source_of(placed, signal).watched_slot, index;
    if (slot == SB_NONE)
        return held(in, placed, signal);
    sb_placed_asset owner = sb_model_signal_owner(in->model, slot, &index);
    return inline_signal(in, &owner, index);
}

// A machine's variable keeps its first value. The loss of the machine is reported elsewhere.
static uint32_t inline_signal(sb_inliner *inliner, const sb_placed_asset *placed, uint32_t signal) {
    uint32_t *expr = &inliner->of_signal[sb_signal_slot(placed, signal)];
    const sb_signal *s = signal_of(placed, signal);
    if (*expr == UNDER_WAY || (*expr == NOT_YET && inliner->depth == DEEPEST_CHAIN)) {
        SB_BVE_LOSE(inliner->output, SB_DIAG_DROPPED, asset_name(placed), "variable",
                    "'%s' depends on itself or on too many others; it is read as it was at the start", s->name);
        return held(inliner, placed, signal);
    }
    if (*expr != NOT_YET)
        return *expr;
    *expr = UNDER_WAY;
    inliner->depth++;
    uint32_t writer = inliner->writers[sb_signal_slot(placed, signal)];
    if (s->kind == SB_SIGNAL_VARIABLE)
        *expr = writer == SB_NONE ? held(inliner, placed, signal)
                                  : sb_inline_driver(inliner, placed, &placed->asset->drivers.at[writer]);
    else
        *expr = (s->kind == SB_SIGNAL_WATCH ? inline_watch : inline_input)(inliner, placed, signal);
    inliner->depth--;
    return *expr;
}
