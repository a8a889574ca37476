// Formulas of their own past alone. One that adds up `delta` is a clock of the time elapsed; any other goes through the
// same values whatever the steps' length, and is a clock of the number of updates.
#include "bake/passes.h"

#include "base/hash.h"
#include "builder/formula_build.h"
#include "scene/operations.h"

enum { REHEARSED_UPDATES = 64 };

// constant + per_value * value + per_delta * delta
typedef struct line {
    double constant, per_value, per_delta;
} line;

static bool is_constant(line a) {
    return a.per_value == 0 && a.per_delta == 0;
}

static line scaled(line a, double times, double over) {
    return (line){a.constant * times / over, a.per_value * times / over, a.per_delta * times / over};
}

static line added(line a, line b) {
    return (line){a.constant + b.constant, a.per_value + b.per_value, a.per_delta + b.per_delta};
}

// Anything that is not a line becomes NaN.
static line line_apply(const sb_op *op, const line *operands) {
    line a = operands[0], b = operands[sb_op_operands(op->code) > 1], none = {NAN, NAN, NAN};
    switch (op->code) {
    case SB_OP_NUMBER: return (line){.constant = op->number};
    case SB_OP_VALUE: return (line){.per_value = 1};
    case SB_OP_DELTA: return (line){.per_delta = 1};
    case SB_OP_ADD: return added(a, b);
    case SB_OP_SUBTRACT: return added(a, scaled(b, -1, 1));
    case SB_OP_NEGATE: return scaled(a, -1, 1);
    case SB_OP_MULTIPLY:
        return is_constant(b) ? scaled(a, b.constant, 1) : is_constant(a) ? scaled(b, a.constant, 1) : none;
    case SB_OP_DIVIDE: return is_constant(b) ? scaled(a, 1, b.constant) : none;
    default: return none;
    }
}

// `value` plus a fixed gain for each second or each update, perhaps wrapped by `mod` or held by `min` or `max`.
typedef struct counter {
    double gain;
    sb_timebase of;
    sb_opcode limiter; // or SB_OP_ADD
    double limit;
} counter;

static bool find_counter(const sb_study *study, counter *found) {
    sb_formula sum = study->formula;
    sb_opcode root = SB_LAST(sum).code;
    *found = (counter){.limiter = SB_OP_ADD};
    if (root == SB_OP_MOD || root == SB_OP_MIN || root == SB_OP_MAX) {
        bool leads = root != SB_OP_MOD && sb_formula_starts(study->scratch, &sum)[sum.count - 2] == 1 &&
                     sum.at[0].code == SB_OP_NUMBER;
        const sb_op *limit = &sum.at[leads ? 0 : sum.count - 2];
        if (limit->code != SB_OP_NUMBER)
            return false;
        *found = (counter){.limiter = root, .limit = limit->number};
        sum = sb_formula_part(&sum, leads, sum.count - 3 + leads);
    }

    line *top = SB_NEW(study->scratch, line, sb_formula_depth(&sum));
    SB_EACH (const sb_op, op, sum) {
        top -= sb_op_operands(op->code);
        *top = line_apply(op, top);
        top++;
    }
    line whole = top[-1];
    found->gain = whole.constant + whole.per_delta;
    found->of = whole.per_delta != 0 ? SB_OF_ELAPSED : SB_OF_UPDATES;
    bool towards_limit = root == SB_OP_MIN ? found->gain > 0 : root != SB_OP_MAX || found->gain < 0;
    return whole.per_value == 1 && isfinite(found->gain) && (whole.constant == 0) != (whole.per_delta == 0) &&
           towards_limit;
}

// The same without memory, as a function of SB_OP_TIME. Update 0 already adds its gain.
static sb_formula closed_form(sb_arena *arena, const counter *c) {
    sb_formula x = sb_formula_leaf(arena, SB_OP_TIME);
    if (c->of == SB_OF_UPDATES)
        x = sb_formula_binary(arena, x, SB_OP_ADD, sb_formula_number(arena, 1));
    sb_formula sum = sb_formula_binary(arena, x, SB_OP_MULTIPLY, sb_formula_number(arena, c->gain));
    return c->limiter == SB_OP_ADD ? sum
                                   : sb_formula_binary(arena, sum, c->limiter, sb_formula_number(arena, c->limit));
}

// Runs both at uneven steps, and returns the worst gap.
static double rehearse(const sb_study *study, const counter *c, const sb_formula *closed) {
    double cycle = sb_channel_cycle(study->driver->channel), worst = 0, elapsed_s = 0;
    sb_scope scope = {0};
    uint64_t random = 1;
    for (uint32_t update = 0; update < REHEARSED_UPDATES; update++) {
        scope.delta_s = update ? sb_random_unit(&random) : 0;
        elapsed_s += scope.delta_s;
        scope.time_s = c->of == SB_OF_UPDATES ? update : elapsed_s;
        scope.value = sb_formula_eval(&study->formula, &scope);
        double gap = scope.value - sb_formula_eval(closed, &scope);
        worst = fmax(worst, fabs(cycle > 0 ? remainder(gap, cycle) : gap));
    }
    return worst;
}

static bool bake_counter(sb_study *study, const counter *c) {
    sb_formula closed = closed_form(study->scratch, c);
    double error = rehearse(study, c, &closed);
    if (error > study->slack || !sb_describe_clock(study, &closed, c->of))
        return false;
    sb_study_measured(study, error);
    return true;
}

// The values of a formula's first updates. From `lead` on they come round again and again.
typedef struct orbit {
    SB_ARRAY(double) values;
    uint32_t lead;
} orbit;

static bool find_orbit(const sb_study *study, orbit *found) {
    const sb_asset *asset = study->baker->asset;
    const sb_driver *driver = study->driver;
    uint32_t most = SB_MIN(SB_TABLE_KEYS, (1U << 20) / study->formula.count);
    sb_map seen = {.arena = study->scratch};
    sb_scope scope = {.curves = asset->curves.at};
    *found = (orbit){0};
    while (found->values.count <= most) {
        scope.value = sb_formula_eval(&study->formula, &scope) + 0.0;
        if (driver->channel == SB_CHANNEL_STATE)
            scope.state = sb_picked_state(scope.value, asset->groups.at[driver->group].state_count);
        uint32_t *first = sb_map_slot(&seen, SB_KEY(scope.value));
        if (*first != SB_NONE) {
            found->lead = *first;
            return true;
        }
        *first = SB_PUSH(study->scratch, &found->values, scope.value);
    }
    return false;
}

static void bake_constant(sb_study *study, double value, const char *why) {
    study->formula = sb_formula_number(study->scratch, value);
    study->values = sb_interval_point(value);
    study->driver->baked.offset = value;
    sb_study_conclude(study, SB_BAKED_CONSTANT, "%s", why);
}

static void bake_orbit(sb_study *study, const orbit *o) {
    uint32_t length = o->values.count - o->lead;
    sb_curve curve = {.period = o->lead ? 0 : length};
    study->values = (sb_interval){INFINITY, -INFINITY, SB_CONTINUITY_BROKEN};
    for (uint32_t i = 0; i < o->values.count; i++) {
        SB_PUSH(study->scratch, &curve.keys, (sb_key){.x = i, .y = o->values.at[i]});
        study->values.low = fmin(study->values.low, o->values.at[i]);
        study->values.high = fmax(study->values.high, o->values.at[i]);
    }

    sb_baked *baked = &study->driver->baked;
    baked->of = SB_OF_UPDATES;
    baked->period = length > 1 ? length : 0;
    if (o->lead && length > 1) {
        baked->formula_only = true;
        sb_study_conclude(study, SB_BAKED_CLOCK, "after %u updates it goes round %u values, one each update", o->lead,
                          length);
        return;
    }
    sb_study_describe(study, &curve);
    sb_study_play_curve(study, &curve, sb_formula_leaf(study->scratch, SB_OP_UPDATES));
    if (o->lead)
        sb_study_conclude(study, SB_BAKED_CLOCK, "it takes one step each update, and rests after %u", o->lead);
    else
        sb_study_conclude(study, SB_BAKED_CLOCK, "it goes round %u values, one each update", length);
}

void sb_study_memory(sb_study *study) {
    bool timed = study->reads.kinds & SB_READS(DELTA);
    bool damped = study->driver->damper.frequency_rad_s > 0;
    if (study->reads.kinds & SB_READS(STATE) && (study->driver->channel != SB_CHANNEL_STATE || damped)) {
        sb_study_conclude(study, SB_BAKED_LIVE, "it depends on which state its object shows");
        return;
    }
    counter c;
    orbit o;
    bool counts = find_counter(study, &c), endless = counts && c.limiter == SB_OP_ADD;
    bool cycles = !timed && !endless && find_orbit(study, &o);
    bool undamped_shift = study->driver->channel == SB_CHANNEL_TEXTURE_SHIFT && !damped;

    if (cycles && o.values.count == 1)
        bake_constant(study, o.values.at[0], "it always gives the same value");
    else if (endless && undamped_shift && !timed && c.gain == floor(c.gain))
        bake_constant(study, 0, "it shifts by whole tiles, which does not show");
    else if (study->freezes && (cycles || counts))
        sb_study_conclude(study, SB_BAKED_LIVE,
                          "it stands still while its object is hidden, so it keeps no steady time");
    else if (cycles)
        bake_orbit(study, &o);
    else if (counts && bake_counter(study, &c))
        return;
    else if (timed)
        sb_study_conclude(study, SB_BAKED_LIVE, "its continuity depends on how long each step is");
    else
        sb_study_conclude(study, SB_BAKED_LIVE, "it builds on its own last value, and does not soon come round again");
}
