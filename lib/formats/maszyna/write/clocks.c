// Finds the `Anim:` word for a turn by comparing it with each word's angle over time, since a formula may express a
// clock hand in any way.
#include "formats/maszyna/write/writer.h"

#include "base/hash.h"
#include "builder/formula_text.h"
#include "formats/maszyna/model/model.h"

// A rate this far from a word's is snapped to it: 2% of a turn in each turn.
#define RATE_SLACK_DEGREES 7.2

enum { SAMPLES = 96 };

static const struct word {
    double period_s;
    double slack_degrees; // a hand may lag by one mark of the dial, as it does if it jumps and the word does not
    sb_mz_anim anim;
    bool only_if_own; // the simulator turns these at the wrong rate, or by the scenery's latitude
} words[] = {
    {60, 6 + RATE_SLACK_DEGREES, SB_MZ_ANIM_SECONDS},
    {60, 6 + RATE_SLACK_DEGREES, SB_MZ_ANIM_SECONDS_JUMP},
    {3600, 6 + RATE_SLACK_DEGREES, SB_MZ_ANIM_MINUTES},
    {3600, 6 + RATE_SLACK_DEGREES, SB_MZ_ANIM_MINUTES_JUMP},
    {SB_DAY_S / 2, 30 + RATE_SLACK_DEGREES, SB_MZ_ANIM_HOURS},
    {SB_DAY_S, 15 + RATE_SLACK_DEGREES, SB_MZ_ANIM_HOURS24},
    {12, 0.5, SB_MZ_ANIM_WIND},
    {SB_DAY_S / 2, 1, SB_MZ_ANIM_HOURS_JUMP, true},
    {SB_DAY_S, 1, SB_MZ_ANIM_HOURS24_JUMP, true},
    {SB_DAY_S, 1, SB_MZ_ANIM_SKY, true},
};

typedef struct trial {
    const sb_asset *asset;
    const sb_driver *driver;
    sb_formula word; // in degrees
    double direction;
} trial;

typedef struct gap {
    double mean, worst;
} gap;

// Whether the baker's description gives the driver's value at any time. A counter such as `value + delta * 0.1` can be
// evaluated in no other way.
static bool is_described(const sb_baked *baked) {
    return baked->kind == SB_BAKED_CLOCK && baked->of != SB_OF_UPDATES && !baked->formula_only;
}

static double driver_at(const trial *t, double time_s) {
    const sb_baked *baked = &t->driver->baked;
    const sb_curve *curves = t->asset->curves.at;
    if (sb_mz_is_timed(&t->driver->formula))
        return sb_formula_eval(&t->driver->formula,
                               &(sb_scope){.curves = curves, .time_s = time_s, .elapsed_s = time_s});
    return baked->offset + baked->rate * time_s +
           (baked->curve == SB_NONE ? 0 : sb_curve_at(&curves[baked->curve], time_s));
}

static double lead_at(const trial *t, double time_s) {
    return driver_at(t, time_s) - t->direction * SB_DEGREE * sb_formula_eval(&t->word, &(sb_scope){.time_s = time_s});
}

// How far the driver's angle and the word's diverge, after aligning them at `from_s`.
static gap gap_over(const trial *t, double from_s, double length_s) {
    double offset = lead_at(t, from_s);
    uint64_t random = 1;
    gap found = {0};
    for (int i = 0; i < SAMPLES; i++) {
        double time_s = from_s + length_s * (i + sb_random_unit(&random)) / SAMPLES;
        double apart = fabs(remainder(lead_at(t, time_s) - offset, 2 * SB_PI));
        found = (gap){found.mean + apart / SAMPLES, fmax(found.worst, apart)};
    }
    return found;
}

// A hand fits if it stays near the word's angle for one turn from midnight, and for another from noon, after
// realigning.
static bool fits(const trial *t, const struct word *word, gap *first) {
    double slack = word->slack_degrees * SB_DEGREE;
    *first = gap_over(t, 0, word->period_s);
    return first->worst <= slack && gap_over(t, SB_DAY_S / 2, word->period_s).worst <= 2 * slack;
}

sb_mz_hand sb_mz_fit_hand(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_mz_anim own) {
    sb_mz_hand best = {0};
    if (driver->channel != SB_CHANNEL_TURN || !(sb_mz_is_timed(&driver->formula) || is_described(&driver->baked)))
        return best;
    sb_arena *scratch = sb_arena_child(arena);
    sb_builder builder = sb_builder_begin(sb_scene_new(scratch), "words");
    double least = INFINITY;
    for (const struct word *word = words; word < words + SB_COUNT(words); word++) {
        if (word->only_if_own && word->anim != own)
            continue;
        trial t = {asset, driver, sb_formula_of(&builder, "%s", sb_mz_clock_angle(word->anim))};
        for (int side = 0; side < 2; side++) {
            gap first;
            t.direction = side ? -1 : 1;
            if (!fits(&t, word, &first) || (first.mean >= least && word->anim != own))
                continue;
            least = first.mean;
            best = (sb_mz_hand){word->anim, t.direction, lead_at(&t, 0), gap_over(&t, 0, SB_DAY_S).worst};
        }
    }
    sb_arena_free(scratch);
    return best;
}
