// Finds what each driver depends on, and hands it to the classifier for that.
#include "bake/passes.h"

#include "analysis/cost.h"
#include "analysis/simplify.h"
#include "base/bytes.h"
#include "base/hash.h"
#include "builder/formula_build.h"

// The share of the tolerance that one driver may use, since the errors of all drivers above a part add up.
#define DRIVER_SHARE (1.0 / 16)
// The most keys of a table that a package keeps without playing it.
#define PACKED_KEYS 32U

#define CLOCKS (SB_READS_CLOCK | SB_READS(UPDATES))
#define MEMORY (SB_READS(VALUE) | SB_READS(STATE) | SB_READS(DELTA))

static uint32_t *curve_slot(sb_baker *baker, sb_arena *scratch, const sb_curve *curve) {
    SB_ARRAY(double) numbers = {0};
    SB_PUSH(scratch, &numbers, curve->period);
    SB_EACH (const sb_key, key, curve->keys) {
        const double fields[] = {key->x, key->y, key->interpolation, key->slope_in, key->slope_out};
        for (size_t i = 0; i < SB_COUNT(fields); i++)
            SB_PUSH(scratch, &numbers, fields[i] + 0.0); // which turns -0 into 0
    }
    sb_digest digest = sb_digest_of(numbers.at, numbers.count * sizeof *numbers.at);
    return sb_map_slot(&baker->curves, SB_KEY(digest));
}

static uint32_t keep_curve(sb_driver_analysis *analysis, const sb_curve *curve) {
    sb_baker *baker = analysis->baker;
    uint32_t *slot = curve_slot(baker, analysis->scratch, curve);
    if (*slot == SB_NONE) {
        sb_curve copy = *curve;
        SB_UNSHARE(baker->arena, &copy.keys);
        *slot = SB_PUSH(baker->arena, &baker->asset->curves, copy);
    }
    return *slot;
}

void sb_set_baked_curve(sb_driver_analysis *analysis, const sb_curve *curve) {
    sb_baked *baked = &analysis->driver->baked;
    if (curve->keys.count == 1)
        baked->offset += curve->keys.at[0].y;
    else if (analysis->baker->plan->merge && curve->keys.count > PACKED_KEYS)
        baked->formula_only = true;
    else
        baked->curve = keep_curve(analysis, curve);
}

bool sb_play_curve_if_cheaper(sb_driver_analysis *analysis, const sb_curve *curve, sb_formula x) {
    const sb_asset *asset = analysis->baker->asset;
    if (sb_formula_cost(asset, &x) + sb_curve_cost(curve) >= sb_formula_cost(asset, &analysis->formula))
        return false;
    analysis->formula = sb_formula_curve(analysis->scratch, keep_curve(analysis, curve), x);
    return true;
}

void sb_set_class(sb_driver_analysis *analysis, sb_baked_kind kind, const char *format, ...) {
    sb_baked *baked = &analysis->driver->baked;
    bool shifts = kind == SB_BAKED_CLOCK && analysis->driver->channel == SB_CHANNEL_TEXTURE_SHIFT;
    baked->kind = shifts ? SB_BAKED_TEXTURE_SHIFT : kind;
    va_list args;
    va_start(args, format);
    baked->why = sb_vsprintf(analysis->baker->arena, format, args);
    va_end(args);
}

bool sb_is_discontinuous(const sb_driver_analysis *analysis) {
    sb_channel channel = analysis->driver->channel;
    return channel == SB_CHANNEL_STATE || channel == SB_CHANNEL_VISIBLE || channel == SB_CHANNEL_TEXTURE_SHIFT ||
           channel == SB_CHANNEL_SIGNAL || sb_channels[channel].width > 1 || sb_channels[channel].key_width;
}

void sb_add_measured_error(sb_driver_analysis *analysis, double error) {
    analysis->driver->baked.error_m = fmax(analysis->driver->baked.error_m, error * analysis->error_scale);
}

// The name of the formula's first or second signal, or NULL.
static const char *signal_name(const sb_driver_analysis *analysis, uint32_t which) {
    return which < analysis->signals.count ? analysis->baker->asset->signals.at[analysis->signals.at[which]].name
                                           : NULL;
}

static void leave_live(sb_driver_analysis *analysis) {
    uint32_t sources = analysis->sources;
    const char *first = signal_name(analysis, 0), *second = signal_name(analysis, 1);
    if (sources & SB_READS(RANDOM))
        sb_set_class(analysis, SB_BAKED_LIVE, "it draws a new random number at every update");
    else if (sources & SB_READS(RANDOM_ONCE))
        sb_set_class(analysis, SB_BAKED_LIVE, "it draws a random number for each copy of the object");
    else if (sources & SB_READS(MEMBER))
        sb_set_class(analysis, SB_BAKED_LIVE, "it chooses while it plays which numbered input to read");
    else if (second)
        sb_set_class(analysis, SB_BAKED_LIVE, "it depends on both %s and %s", first, second);
    else if (first && sources & MEMORY)
        sb_set_class(analysis, SB_BAKED_LIVE, "it depends on %s and on its own past", first);
    else if (first && sources & CLOCKS)
        sb_set_class(analysis, SB_BAKED_LIVE, "it depends on both %s and the time", first);
    else if (first)
        sb_set_class(analysis, SB_BAKED_LIVE, "it follows %s, which the object's own logic works out", first);
    else if (sources & MEMORY)
        sb_set_class(analysis, SB_BAKED_LIVE, "it depends on the time and on its own past");
    else
        sb_set_class(analysis, SB_BAKED_LIVE, "it mixes two ways of counting time");
}

static void dispatch(sb_driver_analysis *analysis) {
    uint32_t sources = analysis->sources;
    const sb_signal *signal = NULL;
    if (sources == SB_READS(SIGNAL) && analysis->signals.count == 1)
        signal = &analysis->baker->asset->signals.at[analysis->signals.at[0]];

    if (!sources) {
        analysis->formula = sb_formula_number(analysis->scratch, analysis->values.low);
        analysis->driver->baked.offset = analysis->values.low;
        sb_set_class(analysis, SB_BAKED_CONSTANT, "it never changes");
    } else if (sources == SB_READS(TIME) || sources == SB_READS(ELAPSED) || sources == SB_READS(UPDATES)) {
        sb_classify_clock(analysis);
    } else if (!(sources & ~MEMORY)) {
        sb_classify_recurrence(analysis);
    } else if (signal && signal->measure == SB_MEASURE_DISTANCE) {
        sb_classify_distance(analysis);
    } else if (signal && (signal->kind == SB_SIGNAL_INPUT || signal->kind == SB_SIGNAL_PARAMETER)) {
        sb_classify_response(analysis);
    } else if (!analysis->signals.count || !sb_classify_driven_recurrence(analysis)) {
        leave_live(analysis);
    }
}

static bool may_hide(sb_interval states, const sb_group *group) {
    return !(sb_op_apply(SB_OP_ROUND, &states.low) >= 0 && sb_op_apply(SB_OP_ROUND, &states.high) < group->state_count);
}

// A digest of all that the classification depends on, so that it is done once for like drivers. A train or a street
// repeats the same few formulas many times.
static sb_digest digest_of(sb_writer *key, const sb_driver_analysis *analysis) {
    const sb_driver *driver = analysis->driver;
    uint32_t states =
        driver->channel == SB_CHANNEL_STATE ? analysis->baker->asset->groups.at[driver->group].state_count : 0;
    const double setting[] = {driver->channel, states, driver->damper.frequency_rad_s > 0, analysis->freezes,
                              analysis->error_scale};
    key->bytes.count = 0;
    sb_put(key, setting, sizeof setting);
    SB_EACH (const sb_op, op, driver->formula)
        sb_put(key, (const double[]){op->code, op->index, op->number}, 3 * sizeof(double));
    return sb_digest_of(key->bytes.at, key->bytes.count);
}

static void analyse(sb_driver_analysis *analysis) {
    sb_baker *baker = analysis->baker;
    sb_driver *driver = analysis->driver;
    analysis->scratch = sb_arena_child(baker->scratch);
    analysis->formula = sb_formula_simplify(analysis->scratch, baker->asset, &driver->formula);
    analysis->sources = sb_formula_sources(&analysis->formula);
    analysis->signals = sb_formula_signals(analysis->scratch, &analysis->formula);
    analysis->values = sb_formula_interval(analysis->scratch, baker->asset, &analysis->formula, false);
    dispatch(analysis);

    if (driver->channel == SB_CHANNEL_STATE)
        baker->freezes[driver->group] =
            driver->damper.frequency_rad_s > 0 || may_hide(analysis->values, &baker->asset->groups.at[driver->group]);
    if (!sb_formula_equal(&analysis->formula, &driver->formula)) {
        driver->baked.source = driver->formula;
        driver->formula = analysis->formula;
        SB_UNSHARE(baker->arena, &driver->formula);
    }
    sb_arena_free(analysis->scratch);
}

// Rounds up by at most a sixteenth, so that parts of nearly one size are classified together.
static double rounded_up(double error_scale) {
    int exponent = ilogb(error_scale) - 4;
    return ldexp(ceil(ldexp(error_scale, -exponent)), exponent);
}

static void classify(sb_baker *baker, sb_map *cases, sb_writer *key, uint32_t index) {
    sb_driver *driver = &baker->asset->drivers.at[index];
    if (driver->baked.source.count)
        driver->formula = driver->baked.source;
    driver->baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
    sb_driver_analysis analysis = {
        .baker = baker, .driver = driver, .error_scale = rounded_up(sb_driver_error_scale(driver, baker->bounds))};
    analysis.slack = baker->plan->tolerance_m * DRIVER_SHARE / analysis.error_scale;
    analysis.freezes = driver->group != SB_NONE && baker->freezes[driver->group];

    sb_digest digest = digest_of(key, &analysis);
    uint32_t earlier = sb_map_get(cases, SB_KEY(digest));
    if (earlier == SB_NONE) {
        sb_map_put(cases, SB_KEY(digest), index);
        analyse(&analysis);
        return;
    }
    const sb_driver *like = &baker->asset->drivers.at[earlier];
    driver->formula = like->formula;
    driver->baked = like->baked;
    if (driver->channel == SB_CHANNEL_STATE)
        baker->freezes[driver->group] = baker->freezes[like->group];
}

void sb_classify_drivers(sb_baker *baker) {
    sb_asset *asset = baker->asset;
    baker->freezes = SB_NEW(baker->scratch, bool, asset->groups.count);
    baker->curves = (sb_map){.arena = baker->scratch};
    for (uint32_t c = 0; c < asset->curves.count; c++)
        *curve_slot(baker, baker->scratch, &asset->curves.at[c]) = c;
    sb_map cases = {.arena = baker->scratch};
    sb_writer key = {.arena = baker->scratch};
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        classify(baker, &cases, &key, d);
}
