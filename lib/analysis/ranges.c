// Each driver's channel says which of its values matter: the numbers of its states, the sweep of a needle. That demand
// is propagated backwards through the formula, inverting each operation with a constant, until it reaches the inputs.
#include "analysis/ranges.h"

#include "builder/formula_build.h"

typedef enum demand_kind {
    ANY,    // every value gives another result, and there is no telling how far they should go
    MARKS,  // thresholds from `low` to `high`; nothing changes beyond them
    STATES, // the same, but not all need be reachable, as with a speedometer's hundreds digit
    NEEDLE, // `high` is the sweep of a dial
    SLIDE,  // `high` is the travel of a gauge
    PERIOD, // the result repeats after `high`
} demand_kind;

typedef struct demand {
    demand_kind kind;
    double low, high;
    bool below, above; // the value must be able to pass `low`, or `high`
} demand;

static const demand any = {ANY};
static const demand truth = {MARKS, 0, 0, .above = true};

// The combined demands on one input.
typedef struct evidence {
    bool used;
    bool open;        // some use would go on changing beyond these bounds
    double low, high; // the bounds that the input has to reach
    double width;     // the largest value that is worth offering
} evidence;

typedef struct fitter {
    sb_arena *arena;
    const sb_asset *asset;
    evidence *evidence; // by signal
} fitter;

// A threshold lies in the middle of a slider's travel, so that a sweep shows both sides for equally long.
#define THRESHOLD_MARGIN 2.0
// A slider keeps at least this share of a known range: `speed > 0.1` is no reason to stop at a walking pace.
#define LEAST_SHARE 0.25

static bool is_known(const sb_signal *signal) {
    return signal->min < signal->max;
}

static bool is_whole(const sb_signal *signal) {
    return signal->control != SB_CONTROL_SLIDER;
}

// ---- Inputs

static void note_marks(evidence *e, const sb_signal *signal, demand d) {
    if (is_whole(signal)) {
        d.low = d.below ? ceil(d.low - 1e-9) - 1 : floor(d.low + 1e-9);
        d.high = d.above ? floor(d.high + 1e-9) + 1 : ceil(d.high - 1e-9);
    } else if (d.below || d.above) {
        d.low *= d.low < 0 ? THRESHOLD_MARGIN : 1;
        d.high *= d.high > 0 ? THRESHOLD_MARGIN : 1;
    }
    e->low = fmin(e->low, d.low);
    e->high = fmax(e->high, d.high);
}

// The number of positions of an integer input. One that moves a needle or a gauge far at each step is a switch, with
// few positions.
static double steps_within(demand d) {
    if (d.kind == NEEDLE)
        return d.high < 20 ? floor(d.high / 3) : floor(d.high);
    if (d.kind == SLIDE)
        return d.high < 100 ? 1 : floor(d.high);
    return round(d.high) - 1;
}

static void note(fitter *f, uint32_t index, demand d) {
    const sb_signal *signal = &f->asset->signals.at[index];
    evidence *e = &f->evidence[index];
    e->used = true;
    bool is_marked = d.kind == MARKS || d.kind == STATES;
    if (d.kind == ANY || !(fabs(d.low) < 1e12 && fabs(d.high) < 1e12) ||
        (is_known(signal) && !is_marked && (is_whole(signal) || d.kind != NEEDLE)))
        e->open = true;
    else if (d.kind == STATES && is_known(signal) && !is_whole(signal))
        e->width = fmax(e->width, fmax(d.high, -d.low));
    else if (is_marked)
        note_marks(e, signal, d);
    else
        e->width = fmax(e->width, is_whole(signal) ? steps_within(d) : d.high);
}

// Rounds to three digits, away from 0, so that a slider's ends can be read.
static double rounded_out(double x) {
    if (fabs(x) < 1e-9)
        return 0;
    double places = 2 - floor(log10(fabs(x))), scale = pow(10, fabs(places));
    return copysign(places > 0 ? ceil(fabs(x) * scale - 1e-6) / scale : ceil(fabs(x) / scale - 1e-6) * scale, x);
}

static void invent_range(sb_signal *signal, evidence e) {
    signal->min = fmin(e.low, signal->initial);
    signal->max = fmax(fmax(e.high, e.width), signal->initial);
    if (signal->min == signal->max)
        signal->max += 1;
    if (!is_whole(signal)) {
        signal->min = rounded_out(signal->min);
        signal->max = rounded_out(signal->max);
    } else if (signal->control == SB_CONTROL_STEPS && signal->min == 0 && signal->max == 1) {
        signal->control = SB_CONTROL_TOGGLE;
    }
}

// One end of a slider, as a distance from 0.
static double fitted_end(double known, double needed, double width, bool open) {
    if (open || (needed <= 0 && width <= 0))
        return fmax(known, rounded_out(needed));
    return rounded_out(fmax(fmax(needed, fmin(width, known)), known * LEAST_SHARE));
}

static void adjust_range(sb_signal *signal, evidence e) {
    if (signal->min >= -1 && signal->max <= 1) // a share or a switch has no other range
        return;
    if (is_whole(signal)) {
        signal->min = signal->min < 0 ? fmin(signal->min, e.low) : signal->min;
        signal->max = fmax(fmax(e.high, signal->initial), e.open ? signal->max : signal->min + 1);
        return;
    }
    if (signal->min < 0)
        signal->min = -fitted_end(-signal->min, -e.low, fmax(e.width, e.low < 0 ? 0 : e.high), e.open);
    if (signal->max > 0)
        signal->max = fitted_end(signal->max, fmax(e.high, signal->initial), e.width, e.open);
}

// ---- Formulas

// The demand on x, if `d` is that on factor * x + offset.
static demand undo_linear(demand d, double factor, double offset) {
    if (d.kind != MARKS && d.kind != STATES)
        return (demand){d.kind, 0, d.high / fabs(factor)};
    double low = (d.low - offset) / factor, high = (d.high - offset) / factor;
    return factor < 0 ? (demand){d.kind, high, low, d.above, d.below} : (demand){d.kind, low, high, d.below, d.above};
}

static demand with_mark(demand d, double mark) {
    if (d.kind != MARKS && d.kind != STATES)
        return (demand){MARKS, mark, mark};
    return (demand){d.kind, fmin(d.low, mark), fmax(d.high, mark), d.below && d.low <= mark, d.above && d.high >= mark};
}

// The demand on one operand of two, where the other is the constant `c`.
static demand beside_constant(sb_opcode code, demand d, bool is_left, double c) {
    switch (code) {
    case SB_OP_ADD: return undo_linear(d, 1, c);
    case SB_OP_SUBTRACT: return is_left ? undo_linear(d, 1, -c) : undo_linear(d, -1, c);
    case SB_OP_MULTIPLY: return undo_linear(d, c, 0);
    case SB_OP_DIVIDE:
    case SB_OP_QUOTIENT: return is_left ? undo_linear(d, 1 / c, 0) : any;
    case SB_OP_MOD: return is_left ? (demand){PERIOD, 0, fabs(c)} : any;
    case SB_OP_MIN: return with_mark(d, c);
    case SB_OP_MAX: return d.kind == MARKS || d.kind == STATES ? with_mark(d, c) : d;
    case SB_OP_EQUAL:
    case SB_OP_UNEQUAL: return (demand){MARKS, c, c};
    case SB_OP_GREATER:
    case SB_OP_LESS_EQUAL: return (demand){MARKS, c, c, .below = !is_left, .above = is_left};
    case SB_OP_LESS:
    case SB_OP_GREATER_EQUAL: return (demand){MARKS, c, c, .below = is_left, .above = !is_left};
    default: return any;
    }
}

// The demand on operand `which` of an operation. `other` is the value of the other of two, or NaN if that varies.
static demand on_operand(const fitter *f, const sb_op *op, demand d, uint32_t which, double other) {
    switch (op->code) {
    case SB_OP_IF: return which == 0 ? truth : d;
    case SB_OP_NOT:
    case SB_OP_AND:
    case SB_OP_OR:
    case SB_OP_XOR:
    case SB_OP_SIGN: return truth;
    case SB_OP_NEGATE: return undo_linear(d, -1, 0);
    case SB_OP_FLOOR:
    case SB_OP_CEILING:
    case SB_OP_ROUND: return d;
    case SB_OP_ABS:
        return d.kind == MARKS && d.high > 0 ? (demand){MARKS, -d.high, d.high, d.above || d.below, d.above} : d;
    case SB_OP_CURVE: {
        const sb_curve *curve = &f->asset->curves.at[op->index];
        return (demand){MARKS, curve->keys.at[0].x, SB_LAST(curve->keys).x};
    }
    default: return isnan(other) ? any : beside_constant(op->code, d, which == 0, other);
    }
}

typedef struct subexpression {
    uint32_t operands[3];
    double constant; // NaN if it varies
    demand demand;
} subexpression;

static subexpression *subexpressions_of(sb_arena *arena, const sb_formula *formula) {
    subexpression *parts = SB_NEW(arena, subexpression, formula->count);
    const uint32_t *starts = sb_formula_starts(arena, formula);
    for (uint32_t i = 0; i < formula->count; i++) {
        const sb_op *op = &formula->at[i];
        double values[3] = {0};
        bool constant = sb_op_is_pure(op->code);
        for (uint32_t k = sb_op_operands(op->code), end = i; k-- > 0; end = starts[end - 1]) {
            parts[i].operands[k] = end - 1;
            values[k] = parts[end - 1].constant;
            constant &= !isnan(values[k]);
        }
        parts[i].constant = op->code == SB_OP_NUMBER ? op->number : constant ? sb_op_apply(op->code, values) : NAN;
    }
    return parts;
}

static void note_formula(fitter *f, const sb_formula *formula, demand result) {
    if (!formula->count)
        return;
    sb_arena *scratch = sb_arena_child(f->arena);
    subexpression *parts = subexpressions_of(scratch, formula);
    parts[formula->count - 1].demand = result;
    for (uint32_t i = formula->count; i-- > 0;) {
        const sb_op *op = &formula->at[i];
        if (sb_op_names_signal(op))
            note(f, op->index, parts[i].demand);
        uint32_t count = sb_op_operands(op->code);
        for (uint32_t k = 0; k < count; k++) {
            double other = count == 2 ? parts[parts[i].operands[1 - k]].constant : NAN;
            parts[parts[i].operands[k]].demand = on_operand(f, op, parts[i].demand, k, other);
        }
    }
    sb_arena_free(scratch);
}

static demand demand_of(const sb_asset *asset, const sb_driver *driver) {
    switch (driver->channel) {
    case SB_CHANNEL_STATE: // a driver with a single state can only be meant to hide it
        return (demand){STATES, 0, fmax(asset->groups.at[driver->group].state_count - 1.0, 1)};
    case SB_CHANNEL_VISIBLE: return truth;
    case SB_CHANNEL_TURN: return (demand){NEEDLE, 0, 270 * SB_DEGREE};
    case SB_CHANNEL_MOVE: return (demand){SLIDE, 0, 0.1 / sb_length(driver->axis)};
    case SB_CHANNEL_TEXTURE_SHIFT: return (demand){PERIOD, 0, 1};
    default: return any;
    }
}

// ---- Assets

static void note_asset(fitter *f) {
    const sb_asset *asset = f->asset;
    SB_EACH (const sb_driver, driver, asset->drivers)
        note_formula(f, &driver->formula, demand_of(asset, driver));
    SB_EACH (const sb_placement, placement, asset->placements)
        SB_EACH (const sb_binding, binding, placement->bindings)
            note_formula(f, &binding->formula, any);
    SB_EACH (const sb_signal, signal, asset->signals)
        note_formula(f, &signal->follows, any);
}

void sb_ranges_fit(sb_scene *scene, uint32_t asset) {
    fitter f = {.arena = sb_arena_child(scene->arena), .asset = &scene->assets.at[asset]};
    f.evidence = SB_NEW(f.arena, evidence, f.asset->signals.count);
    note_asset(&f);
    bool has_other_users = f.asset->machines.count || f.asset->placements.count;
    for (uint32_t i = 0; i < f.asset->signals.count; i++) {
        sb_signal *signal = &f.asset->signals.at[i];
        f.evidence[i].open |= has_other_users;
        if (signal->kind != SB_SIGNAL_INPUT || !f.evidence[i].used)
            continue;
        if (is_known(signal))
            adjust_range(signal, f.evidence[i]);
        else
            invent_range(signal, f.evidence[i]);
    }
    sb_arena_free(f.arena);
}
