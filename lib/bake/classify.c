// Finds what each driver depends on, and hands it to the pass for that.
#include "bake/passes.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "builder/formula_build.h"

// The share of the tolerance that one driver may use: a part can hang from many.
#define DRIVER_SHARE (1.0 / 16)
// A package is for playing, so it goes without longer tables that only describe.
#define PACKED_KEYS 32U

#define CLOCKS (SB_READS(TIME) | SB_READS(ELAPSED) | SB_READS(UPDATES))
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

static uint32_t keep_curve(sb_study *study, const sb_curve *curve) {
    sb_baker *baker = study->baker;
    uint32_t *slot = curve_slot(baker, study->scratch, curve);
    if (*slot == SB_NONE) {
        sb_curve copy = *curve;
        SB_UNSHARE(baker->arena, &copy.keys);
        *slot = SB_PUSH(baker->arena, &baker->asset->curves, copy);
    }
    return *slot;
}

void sb_study_describe(sb_study *study, const sb_curve *curve) {
    sb_baked *baked = &study->driver->baked;
    if (curve->keys.count == 1)
        baked->offset += curve->keys.at[0].y;
    else if (study->baker->plan->merge && curve->keys.count > PACKED_KEYS)
        baked->formula_only = true;
    else
        baked->curve = keep_curve(study, curve);
}

bool sb_study_play_curve(sb_study *study, const sb_curve *curve, sb_formula x) {
    const sb_asset *asset = study->baker->asset;
    if (sb_formula_cost(asset, &x) + sb_curve_cost(curve) >= sb_formula_cost(asset, &study->formula))
        return false;
    study->formula = sb_formula_curve(study->scratch, keep_curve(study, curve), x);
    return true;
}

void sb_study_conclude(sb_study *study, sb_baked_kind kind, const char *format, ...) {
    sb_baked *baked = &study->driver->baked;
    bool shifts = kind == SB_BAKED_CLOCK && study->driver->channel == SB_CHANNEL_TEXTURE_SHIFT;
    baked->kind = shifts ? SB_BAKED_TEXTURE_SHIFT : kind;
    va_list args;
    va_start(args, format);
    baked->why = sb_vsprintf(study->baker->arena, format, args);
    va_end(args);
}

bool sb_study_is_touchy(const sb_study *study) {
    sb_channel channel = study->driver->channel;
    return channel == SB_CHANNEL_STATE || channel == SB_CHANNEL_VISIBLE || channel == SB_CHANNEL_TEXTURE_SHIFT ||
           channel == SB_CHANNEL_SIGNAL || sb_channels[channel].width > 1;
}

void sb_study_measured(sb_study *study, double error) {
    study->driver->baked.error_m = fmax(study->driver->baked.error_m, error * study->lever);
}

double sb_channel_cycle(sb_channel channel) {
    return channel == SB_CHANNEL_TURN ? 2 * SB_PI : channel == SB_CHANNEL_TEXTURE_SHIFT ? 1 : 0;
}

static const char *name_of(const sb_asset *asset, uint32_t signal) {
    return signal < asset->signals.count && asset->signals.at ? asset->signals.at[signal].name : NULL;
}

static void leave_live(sb_study *study) {
    sb_reads reads = study->reads;
    const char *first = name_of(study->baker->asset, reads.signals[0]);
    const char *second = name_of(study->baker->asset, reads.signals[1]);
    if (reads.kinds & SB_READS(RANDOM))
        sb_study_conclude(study, SB_BAKED_LIVE, "it draws a new random number at every update");
    else if (reads.kinds & SB_READS(RANDOM_ONCE))
        sb_study_conclude(study, SB_BAKED_LIVE, "it draws a random number for each copy of the object");
    else if (reads.kinds & SB_READS(MEMBER))
        sb_study_conclude(study, SB_BAKED_LIVE, "it chooses while it plays which numbered input to read");
    else if (second)
        sb_study_conclude(study, SB_BAKED_LIVE, "it depends on both %s and %s", first, second);
    else if (first && reads.kinds & MEMORY)
        sb_study_conclude(study, SB_BAKED_LIVE, "it depends on %s and on its own past", first);
    else if (first && reads.kinds & CLOCKS)
        sb_study_conclude(study, SB_BAKED_LIVE, "it depends on both %s and the time", first);
    else if (first)
        sb_study_conclude(study, SB_BAKED_LIVE, "it follows %s, which the object's own logic works out", first);
    else if (reads.kinds & MEMORY)
        sb_study_conclude(study, SB_BAKED_LIVE, "it depends on the time and on its own past");
    else
        sb_study_conclude(study, SB_BAKED_LIVE, "it mixes two ways of counting time");
}

static void dispatch(sb_study *study) {
    uint32_t kinds = study->reads.kinds;
    const sb_signal *signal = NULL;
    if (kinds == SB_READS(SIGNAL) && study->reads.signals[1] == SB_NONE)
        signal = &study->baker->asset->signals.at[study->reads.signals[0]];

    if (!kinds) {
        study->formula = sb_formula_number(study->scratch, study->values.low);
        study->driver->baked.offset = study->values.low;
        sb_study_conclude(study, SB_BAKED_CONSTANT, "it never changes");
    } else if (kinds == SB_READS(TIME) || kinds == SB_READS(ELAPSED) || kinds == SB_READS(UPDATES)) {
        sb_study_clock(study);
    } else if (!(kinds & ~MEMORY)) {
        sb_study_memory(study);
    } else if (signal && signal->measure == SB_MEASURE_DISTANCE) {
        sb_study_distance(study);
    } else if (signal && (signal->kind == SB_SIGNAL_INPUT || signal->kind == SB_SIGNAL_PARAMETER)) {
        sb_study_response(study);
    } else {
        leave_live(study);
    }
}

static bool may_hide(sb_interval states, const sb_group *group) {
    return !(sb_op_apply(SB_OP_ROUND, &states.low) >= 0 && sb_op_apply(SB_OP_ROUND, &states.high) < group->state_count);
}

// All that the outcome depends on. A train or a street repeats the same few formulas many times.
static sb_digest case_of(sb_writer *key, const sb_study *study) {
    const sb_driver *driver = study->driver;
    uint32_t states =
        driver->channel == SB_CHANNEL_STATE ? study->baker->asset->groups.at[driver->group].state_count : 0;
    const double setting[] = {driver->channel, states, driver->damper.frequency_rad_s > 0, study->freezes,
                              study->lever};
    key->bytes.count = 0;
    sb_put(key, setting, sizeof setting);
    SB_EACH (const sb_op, op, driver->formula)
        sb_put(key, (const double[]){op->code, op->index, op->number}, 3 * sizeof(double));
    return sb_digest_of(key->bytes.at, key->bytes.count);
}

static void study_anew(sb_study *study) {
    sb_baker *baker = study->baker;
    sb_driver *driver = study->driver;
    study->scratch = sb_arena_child(baker->scratch);
    study->formula = sb_formula_simplify(study->scratch, baker->asset, &driver->formula);
    study->reads = sb_formula_reads(&study->formula);
    study->values = sb_formula_interval(study->scratch, baker->asset, &study->formula, false);
    dispatch(study);

    if (driver->channel == SB_CHANNEL_STATE)
        baker->freezes[driver->group] =
            driver->damper.frequency_rad_s > 0 || may_hide(study->values, &baker->asset->groups.at[driver->group]);
    if (!sb_formula_equal(&study->formula, &driver->formula)) {
        driver->baked.source = driver->formula;
        driver->formula = study->formula;
        SB_UNSHARE(baker->arena, &driver->formula);
    }
    sb_arena_free(study->scratch);
}

// By at most a sixteenth, so that parts of nearly one size are one case.
static double rounded_up(double lever) {
    int exponent = ilogb(lever) - 4;
    return ldexp(ceil(ldexp(lever, -exponent)), exponent);
}

static void classify(sb_baker *baker, sb_map *cases, sb_writer *key, uint32_t index) {
    sb_driver *driver = &baker->asset->drivers.at[index];
    if (driver->baked.source.count)
        driver->formula = driver->baked.source;
    driver->baked = (sb_baked){.signal = SB_NONE, .curve = SB_NONE};
    sb_study study = {baker, .driver = driver, .lever = rounded_up(sb_driver_lever(driver, baker->reach))};
    study.slack = baker->plan->tolerance_m * DRIVER_SHARE / study.lever;
    study.freezes = driver->group != SB_NONE && baker->freezes[driver->group];

    sb_digest digest = case_of(key, &study);
    uint32_t earlier = sb_map_get(cases, SB_KEY(digest));
    if (earlier == SB_NONE) {
        sb_map_put(cases, SB_KEY(digest), index);
        study_anew(&study);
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
