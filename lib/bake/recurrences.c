// Formulas of their own last value. With no input, one that adds up `delta` is a clock of the time elapsed; any other
// goes through the same values whatever the steps' length, and is a clock of the number of updates. With inputs, it may
// be an accumulator or an approach, which are played as they are.
#include "bake/passes.h"

#include "analysis/recurrence.h"
#include "base/hash.h"
#include "builder/formula_build.h"
#include "scene/operations.h"

enum { CHECKED_UPDATES = 64 };

// `value` plus a fixed gain for each second or each update, perhaps wrapped by `mod` or held by `min` or `max`.
typedef struct counter {
    double gain;
    sb_timebase of;
    sb_opcode limiter; // or SB_OP_ADD
    double limit;
} counter;

static bool find_counter(const sb_driver_analysis *analysis, counter *found) {
    sb_recurrence sum = sb_recurrence_of(&analysis->formula);
    *found = (counter){.gain = sum.per_second + sum.per_update,
                       .of = sum.per_second != 0 ? SB_OF_ELAPSED : SB_OF_UPDATES,
                       .limiter = sum.modulus != 0 ? SB_OP_MOD : SB_OP_ADD,
                       .limit = sum.modulus};
    if (sum.kind == SB_RECURRENCE_APPROACH) {
        found->limiter = found->gain > 0 ? SB_OP_MIN : SB_OP_MAX;
        found->limit = sum.target;
    }
    return sum.exact && isfinite(found->gain + found->limit) && (sum.per_second == 0 || sum.per_update == 0);
}

// The counter without memory, as a function of SB_OP_TIME. Update 0 already adds its gain.
static sb_formula closed_form(sb_arena *arena, const counter *c) {
    sb_formula x = sb_formula_leaf(arena, SB_OP_TIME);
    if (c->of == SB_OF_UPDATES)
        x = sb_formula_binary(arena, x, SB_OP_ADD, sb_formula_number(arena, 1));
    sb_formula sum = sb_formula_binary(arena, x, SB_OP_MULTIPLY, sb_formula_number(arena, c->gain));
    return c->limiter == SB_OP_ADD ? sum
                                   : sb_formula_binary(arena, sum, c->limiter, sb_formula_number(arena, c->limit));
}

// Runs the formula and its closed form at uneven steps, and returns the worst gap.
static double closed_form_error(const sb_driver_analysis *analysis, const counter *c, const sb_formula *closed) {
    double cycle = sb_channel_cycle(analysis->driver->channel), worst = 0, elapsed_s = 0;
    sb_scope scope = {0};
    uint64_t random = 1;
    for (uint32_t update = 0; update < CHECKED_UPDATES; update++) {
        scope.delta_s = update ? sb_random_unit(&random) : 0;
        elapsed_s += scope.delta_s;
        scope.time_s = c->of == SB_OF_UPDATES ? update : elapsed_s;
        scope.value = sb_formula_eval(&analysis->formula, &scope);
        double gap = scope.value - sb_formula_eval(closed, &scope);
        worst = fmax(worst, fabs(cycle > 0 ? remainder(gap, cycle) : gap));
    }
    return worst;
}

static bool bake_counter(sb_driver_analysis *analysis, const counter *c) {
    sb_formula closed = closed_form(analysis->scratch, c);
    double error = closed_form_error(analysis, c, &closed);
    if (error > analysis->slack || !sb_describe_clock(analysis, &closed, c->of))
        return false;
    sb_add_measured_error(analysis, error);
    return true;
}

// The values of a formula's first updates. From `lead` on they repeat.
typedef struct orbit {
    SB_ARRAY(double) values;
    uint32_t lead;
} orbit;

static bool find_orbit(const sb_driver_analysis *analysis, orbit *found) {
    const sb_asset *asset = analysis->baker->asset;
    const sb_driver *driver = analysis->driver;
    uint32_t most = SB_MIN(SB_TABLE_KEYS, (1U << 20) / analysis->formula.count);
    sb_map seen = {.arena = analysis->scratch};
    sb_scope scope = {.curves = asset->curves.at};
    *found = (orbit){0};
    while (found->values.count <= most) {
        scope.value = sb_formula_eval(&analysis->formula, &scope) + 0.0;
        if (driver->channel == SB_CHANNEL_STATE)
            scope.state = sb_picked_state(scope.value, asset->groups.at[driver->group].state_count);
        uint32_t *first = sb_map_slot(&seen, SB_KEY(scope.value));
        if (*first != SB_NONE) {
            found->lead = *first;
            return true;
        }
        *first = SB_PUSH(analysis->scratch, &found->values, scope.value);
    }
    return false;
}

static void bake_constant(sb_driver_analysis *analysis, double value, const char *why) {
    analysis->formula = sb_formula_number(analysis->scratch, value);
    analysis->values = sb_interval_point(value);
    analysis->driver->baked.offset = value;
    sb_set_class(analysis, SB_BAKED_CONSTANT, "%s", why);
}

static void bake_orbit(sb_driver_analysis *analysis, const orbit *o) {
    uint32_t length = o->values.count - o->lead;
    sb_curve curve = {.period = o->lead ? 0 : length};
    analysis->values = (sb_interval){INFINITY, -INFINITY, SB_CONTINUITY_BROKEN};
    for (uint32_t i = 0; i < o->values.count; i++) {
        SB_PUSH(analysis->scratch, &curve.keys, (sb_key){.x = i, .y = o->values.at[i]});
        analysis->values.low = fmin(analysis->values.low, o->values.at[i]);
        analysis->values.high = fmax(analysis->values.high, o->values.at[i]);
    }

    sb_baked *baked = &analysis->driver->baked;
    baked->of = SB_OF_UPDATES;
    baked->period = length > 1 ? length : 0;
    if (o->lead && length > 1) {
        baked->formula_only = true;
        sb_set_class(analysis, SB_BAKED_CLOCK, "after %u updates it goes round %u values, one each update", o->lead,
                     length);
        return;
    }
    sb_set_baked_curve(analysis, &curve);
    sb_play_curve_if_cheaper(analysis, &curve, sb_formula_leaf(analysis->scratch, SB_OP_UPDATES));
    if (o->lead)
        sb_set_class(analysis, SB_BAKED_CLOCK, "it takes one step each update, and rests after %u", o->lead);
    else
        sb_set_class(analysis, SB_BAKED_CLOCK, "it goes round %u values, one each update", length);
}

void sb_classify_recurrence(sb_driver_analysis *analysis) {
    bool timed = analysis->sources & SB_READS(DELTA);
    bool damped = analysis->driver->damper.frequency_rad_s > 0;
    if (analysis->sources & SB_READS(STATE) && (analysis->driver->channel != SB_CHANNEL_STATE || damped)) {
        sb_set_class(analysis, SB_BAKED_LIVE, "it depends on which state its object shows");
        return;
    }
    counter c;
    orbit o;
    bool counts = find_counter(analysis, &c), endless = counts && c.limiter == SB_OP_ADD;
    bool cycles = !timed && !endless && find_orbit(analysis, &o);
    bool undamped_shift = analysis->driver->channel == SB_CHANNEL_TEXTURE_SHIFT && !damped;

    if (cycles && o.values.count == 1)
        bake_constant(analysis, o.values.at[0], "it always gives the same value");
    else if (endless && undamped_shift && !timed && c.gain == floor(c.gain))
        bake_constant(analysis, 0, "it shifts by whole tiles, which does not show");
    else if (analysis->freezes && (cycles || counts))
        sb_set_class(analysis, SB_BAKED_LIVE, "it stands still while its object is hidden, so it keeps no steady time");
    else if (cycles)
        bake_orbit(analysis, &o);
    else if (counts && bake_counter(analysis, &c))
        return;
    else if (timed)
        sb_set_class(analysis, SB_BAKED_LIVE, "its course depends on how long each step is");
    else
        sb_set_class(analysis, SB_BAKED_LIVE, "it builds on its own last value, and does not soon come round again");
}

// As in "speed" and "doors, speed and others".
static const char *list_signals(const sb_driver_analysis *analysis) {
    const sb_signal *signals = analysis->baker->asset->signals.at;
    const uint32_t *read = analysis->signals.at;
    if (analysis->signals.count == 1)
        return signals[read[0]].name;
    return sb_sprintf(analysis->scratch, analysis->signals.count == 2 ? "%s and %s" : "%s, %s and others",
                      signals[read[0]].name, signals[read[1]].name);
}

bool sb_classify_driven_recurrence(sb_driver_analysis *analysis) {
    sb_recurrence_kind kind = sb_recurrence_of(&analysis->formula).kind;
    if (kind == SB_RECURRENCE_ACCUMULATOR)
        sb_set_class(analysis, SB_BAKED_ACCUMULATOR, "it builds up at a rate set by %s", list_signals(analysis));
    else if (kind == SB_RECURRENCE_APPROACH)
        sb_set_class(analysis, SB_BAKED_APPROACH, "it moves towards a target set by %s", list_signals(analysis));
    return kind != SB_RECURRENCE_OTHER;
}
