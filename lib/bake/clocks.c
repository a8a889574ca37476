// Functions of time: a rate, a table that repeats, or both. On a texture these are a scroll and a table of frames.
#include "bake/passes.h"

#include "analysis/cost.h"
#include "analysis/periodicity.h"
#include "analysis/simplify.h"
#include "base/hash.h"
#include "base/number.h"
#include "builder/formula_build.h"

#define FOR_EVER 1e10 // seconds or updates: three centuries
// A piece of a table that is no more than this share of its period comes from two steps that differ by rounding.
#define SLIVER 1e-11

enum { PROBES = 48, MAX_VISIBLE_CYCLES = 64 };

typedef struct clock {
    sb_driver_analysis *analysis;
    sb_function function;
    const char *unit;
    double offset;
    sb_periodicity periodicity;
    sb_table table; // of what is left without the offset and the rate; it may have no keys
} clock;

static sb_digits brief(double value) {
    return sb_number_digits(value, 6);
}

// Formats a number with its noun, as in "1 key" and "2.5 seconds".
static const char *amount(const clock *c, double number, const char *noun) {
    sb_digits digits = brief(number);
    return sb_sprintf(c->analysis->scratch, "%s %s%s", digits.at, noun, strcmp(digits.at, "1") == 0 ? "" : "s");
}

// The time after which the part looks the same, or 0. A hand that gains a sixtieth of a turn in each period looks the
// same after sixty of them.
static double visible_period(const clock *c) {
    double cycle = sb_channel_cycle(c->analysis->driver->channel), rate = fabs(c->periodicity.rate),
           period = c->periodicity.period;
    if (isinf(period) || (rate > 0 && cycle == 0))
        return 0;
    if (rate == 0 || period == 0)
        return rate == 0 ? period : isfinite(cycle / rate) ? cycle / rate : 0;
    double gain = rate * period / cycle, tolerance = c->analysis->baker->plan->tolerance_m / c->analysis->error_scale;
    double most = fmin(MAX_VISIBLE_CYCLES / fmin(gain, 1), 1e9);
    double loop = period * sb_least_multiple(gain, fmin(tolerance / cycle, gain / 64), most);
    return isfinite(loop) ? loop : 0;
}

static bool tabulate(clock *c, double rate, double period) {
    sb_arena *scratch = c->analysis->scratch;
    sb_formula rest = c->function.formula;
    if (rate != 0) {
        sb_formula growth = sb_formula_binary(scratch, sb_formula_leaf(scratch, SB_OP_TIME), SB_OP_MULTIPLY,
                                              sb_formula_number(scratch, rate));
        rest = sb_formula_binary(scratch, rest, SB_OP_SUBTRACT, growth);
    }
    sb_function function = sb_function_of(scratch, c->function.asset, &rest);
    sb_table_plan plan = {.to = period, .slack = c->analysis->slack / 2, .sliver = period * SLIVER};
    if (!sb_tabulate(scratch, &function, plan, &c->table))
        return false;
    c->table.curve.period = period;
    return true;
}

// A shift by whole tiles is invisible, so a texture's steps are a loop of frames, and a ramp that wraps is a scroll.
static bool tabulate_texture(clock *c) {
    double loop = visible_period(c), gain = loop * c->periodicity.rate;
    if (loop > 0 && fabs(gain - round(gain)) <= 1e-13 * fabs(gain) && tabulate(c, 0, loop) && c->table.stepped) {
        c->periodicity = (sb_periodicity){.period = loop};
        return true;
    }
    if (!tabulate(c, c->periodicity.rate, c->periodicity.period))
        return false;
    const sb_key *keys = c->table.curve.keys.at;
    if (c->periodicity.rate != 0 || c->table.curve.keys.count != 2 || keys[0].interpolation != SB_LINEAR)
        return true;
    double rise = keys[1].y - keys[0].y;
    if (fabs(rise - round(rise)) < 1e-9 && keys[1].x > c->periodicity.period * (1 - 1e-9)) {
        c->offset = keys[0].y;
        c->periodicity = (sb_periodicity){.rate = round(rise) / c->periodicity.period};
        c->table = (sb_table){0};
    }
    return true;
}

// The largest difference between the description and the function, sampled over the first period, a day and a month.
// Exactly at a step the two may be on different sides of it, which is why a table is never played across one.
static double measure(const clock *c) {
    const double spans[] = {c->periodicity.period > 0 ? c->periodicity.period : 1, SB_DAY_S, 30 * SB_DAY_S};
    bool shifts = c->analysis->driver->channel == SB_CHANNEL_TEXTURE_SHIFT;
    double worst = c->table.error;
    uint64_t random = 1;
    for (uint32_t i = 0; i < PROBES; i++) {
        double x = sb_random_unit(&random) * spans[i % SB_COUNT(spans)];
        double described = c->offset + c->periodicity.rate * x;
        if (c->table.curve.keys.count)
            described += sb_curve_at(&c->table.curve, x);
        double gap = described - sb_function_at(&c->function, x);
        gap = fabs(shifts ? remainder(gap, 1) : gap);
        if (!(gap <= worst) &&
            sb_function_over(&c->function, x * (1 - 1e-12), x * (1 + 1e-12)).continuity != SB_CONTINUITY_BROKEN)
            worst = isnan(gap) ? INFINITY : gap;
    }
    return worst;
}

static sb_formula variable(const clock *c) {
    static const sb_opcode leaves[] = {
        [SB_OF_TIME] = SB_OP_TIME, [SB_OF_ELAPSED] = SB_OP_ELAPSED, [SB_OF_UPDATES] = SB_OP_UPDATES};
    return sb_formula_leaf(c->analysis->scratch, leaves[c->analysis->driver->baked.of]);
}

static void play_line(const clock *c) {
    sb_driver_analysis *analysis = c->analysis;
    sb_arena *scratch = analysis->scratch;
    sb_formula line =
        sb_formula_binary(scratch, variable(c), SB_OP_MULTIPLY, sb_formula_number(scratch, c->periodicity.rate));
    line = sb_formula_binary(scratch, line, SB_OP_ADD, sb_formula_number(scratch, c->offset));
    line = sb_formula_simplify(scratch, c->function.asset, &line);
    if (sb_formula_cost(c->function.asset, &line) < sb_formula_cost(c->function.asset, &analysis->formula))
        analysis->formula = line;
}

// A fitted table is slightly off, and a damper can amplify that. So it is played only for an undamped, unbroken motion.
static bool play_wave(const clock *c) {
    const sb_curve *curve = &c->table.curve;
    bool wraps_smoothly = fabs(curve->keys.at[0].y - SB_LAST(curve->keys).y) <= c->analysis->slack / 2;
    return c->periodicity.rate == 0 && !c->table.jumps && wraps_smoothly &&
           c->analysis->driver->damper.frequency_rad_s == 0 &&
           sb_play_curve_if_cheaper(c->analysis, curve, variable(c));
}

// Finds the first `mod` by a constant, which is where a formula of time usually wraps. Empty if there is none.
static sb_formula find_phase(const sb_formula *formula, const uint32_t *starts) {
    for (uint32_t i = 2; i < formula->count; i++) {
        const sb_op *divisor = &formula->at[i - 1];
        if (formula->at[i].code == SB_OP_MOD && divisor->code == SB_OP_NUMBER && divisor->number > 0)
            return sb_formula_part(formula, starts[i], i);
    }
    return (sb_formula){0};
}

// If time enters only through one phase, such as `mod[time, 90]`, and the rest is steps, a table over that same phase
// switches at exactly the moments when the formula does.
static bool play_steps(sb_driver_analysis *analysis) {
    const sb_formula *formula = &analysis->formula;
    const uint32_t *starts = sb_formula_starts(analysis->scratch, formula);
    sb_formula phase = find_phase(formula, starts), outer = {0};
    if (!phase.count)
        return false;
    for (uint32_t i = 0; i < formula->count; i++) {
        sb_formula part = sb_formula_part(formula, starts[i], i);
        SB_PUSH(analysis->scratch, &outer, formula->at[i]);
        if (sb_formula_equal(&part, &phase)) {
            outer.count -= phase.count - 1;
            SB_LAST(outer) = (sb_op){.code = SB_OP_VALUE};
        }
    }
    if (sb_formula_sources(&outer) != SB_READS(VALUE))
        return false;

    double period = phase.at[phase.count - 2].number;
    double margin = period / 1024; // a remainder can be rounded past its ends
    sb_function function = sb_function_of(analysis->scratch, analysis->baker->asset, &outer);
    sb_table table;
    sb_table_plan plan = {.from = -margin, .to = period + margin, .slack = analysis->slack};
    return sb_tabulate(analysis->scratch, &function, plan, &table) && table.stepped &&
           sb_play_curve_if_cheaper(analysis, &table.curve, phase);
}

// Returns whether a table is now played.
static bool play(const clock *c) {
    sb_driver_analysis *analysis = c->analysis;
    bool stateless = !(analysis->sources & SB_READS(VALUE));
    if (!c->table.curve.keys.count) {
        if (!sb_is_discontinuous(analysis))
            play_line(c);
        return false;
    }
    return stateless && (c->table.stepped ? play_steps(analysis) : !sb_is_discontinuous(analysis) && play_wave(c));
}

static void explain(const clock *c, bool plays_table) {
    sb_driver_analysis *analysis = c->analysis;
    sb_channel channel = analysis->driver->channel;
    const char *shape = !c->table.stepped ? "key" : channel == SB_CHANNEL_TEXTURE_SHIFT ? "frame" : "step";
    const char *moves = channel == SB_CHANNEL_TEXTURE_SHIFT ? "scrolls"
                        : channel == SB_CHANNEL_TURN        ? "turns"
                                                            : "grows";
    double period = analysis->driver->baked.period;
    const char *again =
        period > 0 ? sb_sprintf(analysis->scratch, ", and repeats every %s", amount(c, period, c->unit)) : "";
    if (c->table.curve.keys.count <= 1 && c->periodicity.rate == 0)
        sb_set_class(analysis, SB_BAKED_CLOCK, "it stands still, but for single instants");
    else if (c->table.curve.keys.count <= 1)
        sb_set_class(analysis, SB_BAKED_CLOCK, "it %s steadily, by %s each %s%s", moves, brief(c->periodicity.rate).at,
                     c->unit, again);
    else if (c->periodicity.rate != 0)
        sb_set_class(analysis, SB_BAKED_CLOCK, "it %s by %s in each beat of %s s%s", moves,
                     brief(c->periodicity.rate * c->periodicity.period).at, brief(c->periodicity.period).at, again);
    else
        sb_set_class(analysis, SB_BAKED_CLOCK, "it %s a table of %s%s", plays_table ? "plays" : "follows",
                     amount(c, c->table.curve.keys.count, shape), again);
}

static void describe_periodic(clock *c) {
    sb_driver_analysis *analysis = c->analysis;
    sb_baked *baked = &analysis->driver->baked;
    bool tabled = c->periodicity.period == 0;
    if (tabled)
        c->offset = sb_function_at(&c->function, 0);
    else if (isfinite(c->periodicity.period))
        tabled = analysis->driver->channel == SB_CHANNEL_TEXTURE_SHIFT
                     ? tabulate_texture(c)
                     : tabulate(c, c->periodicity.rate, c->periodicity.period);
    baked->period = visible_period(c);
    baked->rate = c->periodicity.rate;

    double error = tabled ? measure(c) : INFINITY;
    if (error > analysis->slack) {
        baked->formula_only = true;
        if (isinf(c->periodicity.period))
            sb_set_class(analysis, SB_BAKED_CLOCK, "it joins cycles that never fall into step, so it has no one table");
        else
            sb_set_class(analysis, SB_BAKED_CLOCK, "it keeps a beat of %s, which no table of %u keys can hold",
                         amount(c, c->periodicity.period, c->unit), SB_TABLE_KEYS);
        return;
    }
    sb_add_measured_error(analysis, error);
    baked->offset = c->offset;
    if (c->table.curve.keys.count)
        sb_set_baked_curve(analysis, &c->table.curve);
    explain(c, play(c));
}

// Describes a function that does not repeat, such as a lamp that lights at half past six, or a ramp with an end.
static bool describe_once(clock *c) {
    sb_driver_analysis *analysis = c->analysis;
    const sb_formula *formula = &c->function.formula;
    if (formula->count == 2 && formula->at[1].code == SB_OP_CURVE) {
        analysis->driver->baked.curve = formula->at[1].index;
        c->table.curve = c->function.asset->curves.at[formula->at[1].index];
    } else if (sb_function_over(&c->function, FOR_EVER / 2, FOR_EVER).continuity == SB_CONTINUITY_FLAT &&
               sb_tabulate(analysis->scratch, &c->function, (sb_table_plan){.to = FOR_EVER, .slack = analysis->slack},
                           &c->table)) {
        sb_set_baked_curve(analysis, &c->table.curve);
        sb_add_measured_error(analysis, c->table.error);
    } else {
        return false;
    }
    assert(c->table.curve.keys.at);
    sb_set_class(analysis, SB_BAKED_CLOCK, "it follows a table of %s once, and rests after %s",
                 amount(c, c->table.curve.keys.count, "key"), amount(c, SB_LAST(c->table.curve.keys).x, c->unit));
    return true;
}

bool sb_describe_clock(sb_driver_analysis *analysis, const sb_formula *formula, sb_timebase of) {
    clock c = {.analysis = analysis,
               .function = sb_function_of(analysis->scratch, analysis->baker->asset, formula),
               .unit = of == SB_OF_UPDATES ? "update" : "second"};
    analysis->driver->baked.of = of;
    if (!sb_periodicity_of(analysis->scratch, &c.function, &c.periodicity))
        return describe_once(&c);
    describe_periodic(&c);
    return true;
}

void sb_classify_clock(sb_driver_analysis *analysis) {
    uint32_t sources = analysis->sources;
    sb_timebase of = sources == SB_READS(TIME)      ? SB_OF_TIME
                     : sources == SB_READS(ELAPSED) ? SB_OF_ELAPSED
                                                    : SB_OF_UPDATES;
    if (!sb_describe_clock(analysis, &analysis->formula, of))
        sb_set_class(analysis, SB_BAKED_LIVE, "it depends on the time alone, but shows no steady rate, cycle or end");
}
