// An input's cases: of the values that the analysis finds, those that give a result which no other has given.
#include "formats/maszyna/write/surveyor.h"

#include <stdlib.h>

#define MAX_CASES 64U        // of one input, with the one that puts it back
#define MAX_SLIDER_CASES 16U // unless more are needed to show every switch both on and off

// Where an effect takes time, a probe takes a few long steps. Their length falls in with no likely blinker.
#define PROBE_STEPS 9
#define PROBE_STEP_S 0.37

// ---- Probes

// What the outputs do at one value, in brief.
typedef struct probe {
    double value;
    double from;                // where the piece of the range that it stands for begins
    uint64_t switches, motions; // hashes
    double displacement;        // of all motions together
    bool is_pose;               // the motions dwell here, or the value is an end or a whole number
    bool *flipped;              // for each switch: whether it was ever seen to differ from the rest pose
} probe;

static probe probe_at(const sb_mz_surveyor *s, sb_arena *arena, const sb_input *input, double value, bool takes_time) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_instance *instance = sb_mz_start(s, scratch, NULL);
    sb_mz_set_alone(s, instance, input, value);
    probe seen = {.value = value, .flipped = SB_NEW(arena, bool, s->survey.switches.count)};
    for (int step = 0; step < (takes_time ? PROBE_STEPS : 1); step++) {
        sb_instance_settle(instance);
        sb_instance_step(instance, takes_time ? PROBE_STEP_S : 0);
        for (uint32_t i = 0; i < s->survey.switches.count; i++) {
            const sb_mz_switch *output = &s->survey.switches.at[i];
            bool flipped = !output->irregular && sb_mz_is_on(s, output, instance) != output->at_rest;
            seen.switches = sb_mz_mix(seen.switches, flipped);
            seen.flipped[i] |= flipped;
        }
    }
    SB_EACH (const sb_mz_motion, motion, s->survey.motions) {
        double displacement = motion->irregular ? 0
                              : motion->solved  ? sb_mz_solve_travel(s, motion, instance).goal
                                                : sb_mz_displacement(s, motion, instance, SB_MZ_SHOWN);
        seen.motions = sb_mz_mix(seen.motions, rint(displacement / SB_MZ_STILL));
        seen.displacement += fabs(displacement);
    }
    sb_arena_free(scratch);
    return seen;
}

typedef SB_ARRAY(probe) probes;

// A slider's two ends come first, the upper one before the lower.
static probes probe_all(const sb_mz_surveyor *s, sb_arena *arena, const sb_input *input,
                        const sb_input_effect *effect) {
    bool slides = input->control == SB_CONTROL_SLIDER;
    probes all = {0};
    SB_EACH (const sb_input_value, at, effect->values) {
        probe seen = probe_at(s, arena, input, at->value, effect->takes_time);
        seen.from = at->from;
        seen.is_pose = !slides || at->flat || !all.count || seen.motions == SB_LAST(all).motions;
        SB_PUSH(arena, &all, seen);
    }
    if (slides && all.count) {
        probe end = SB_LAST(all);
        end.is_pose = true;
        memmove(all.at + 1, all.at, (all.count - 1) * sizeof *all.at);
        all.at[0] = end;
    }
    return all;
}

// ---- Choosing

typedef struct choice {
    const probe *at[MAX_CASES]; // the first is at rest
    uint32_t count;
    bool *flipped; // for each switch: by one of those
    bool is_short; // a result had to be left out
} choice;

static bool is_new(const choice *chosen, const probe *seen) {
    for (uint32_t i = 0; i < chosen->count; i++)
        if (chosen->at[i]->switches == seen->switches && (!seen->is_pose || chosen->at[i]->motions == seen->motions))
            return false;
    return true;
}

static bool flips_another_switch(const sb_mz_surveyor *s, const choice *chosen, const probe *seen) {
    for (uint32_t i = 0; i < s->survey.switches.count; i++)
        if (seen->flipped[i] && !chosen->flipped[i])
            return true;
    return false;
}

static void add(const sb_mz_surveyor *s, choice *chosen, const probe *seen, uint32_t limit) {
    if (chosen->count >= limit) {
        chosen->is_short = true;
        return;
    }
    chosen->at[chosen->count++] = seen;
    for (uint32_t i = 0; i < s->survey.switches.count; i++)
        chosen->flipped[i] |= seen->flipped[i];
}

static int by_order_of_probing(const void *a, const void *b) {
    const probe *first = *(const probe *const *)a, *second = *(const probe *const *)b;
    return (first > second) - (first < second);
}

// Values that flip a switch for the first time are taken first, so that no state is lost to the limit. A slider that
// brings no pose gets the value at which its parts are furthest from rest.
static choice choose(const sb_mz_surveyor *s, sb_arena *arena, const probe *rest, const probes *all, uint32_t limit) {
    choice chosen = {.flipped = SB_NEW(arena, bool, s->survey.switches.count)};
    add(s, &chosen, rest, MAX_CASES);
    SB_EACH (const probe, seen, *all)
        if (flips_another_switch(s, &chosen, seen))
            add(s, &chosen, seen, MAX_CASES);
    const probe *furthest = rest;
    SB_EACH (const probe, seen, *all) {
        if (is_new(&chosen, seen))
            add(s, &chosen, seen, limit);
        furthest = seen->displacement > furthest->displacement ? seen : furthest;
    }
    if (chosen.count == 1 && furthest->motions != rest->motions)
        add(s, &chosen, furthest, limit);
    qsort(chosen.at + 1, chosen.count - 1, sizeof(const probe *), by_order_of_probing);
    return chosen;
}

// ---- Results

// The way back to rest starts where the case before it ends; but letting go of a button undoes nothing.
static void simulate_in_turn(sb_mz_surveyor *s, sb_mz_case *first, const sb_mz_case *end, bool clock_stopped) {
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_instance *instance = NULL;
    for (sb_mz_case *c = first; c < end; c++) {
        if (!instance || c + 1 < end || c->input->control == SB_CONTROL_BUTTON)
            instance = sb_mz_start(s, scratch, NULL);
        sb_mz_simulate(s, instance, c, clock_stopped);
    }
    sb_arena_free(scratch);
}

static void evaluate_each(sb_mz_surveyor *s, sb_mz_case *first, const sb_mz_case *end) {
    for (sb_mz_case *c = first; c < end; c++) {
        sb_arena *scratch = sb_arena_child(s->arena);
        sb_mz_evaluate(s, sb_mz_start(s, scratch, NULL), c);
        sb_arena_free(scratch);
    }
}

// An input decides a motion that comes to rest in all of its cases, and not always in one place. In a case where the
// motion had no way to go, it gets the speed that it had elsewhere.
static void compare_travels(sb_mz_surveyor *s, uint32_t motion, sb_mz_case *first, const sb_mz_case *end) {
    bool rests = !s->survey.motions.at[motion].irregular, differs = false;
    double speed = 0;
    for (const sb_mz_case *c = first; c < end; c++) {
        rests &= c->travels[motion].happens;
        differs |= fabs(c->travels[motion].goal - first->travels[motion].goal) > 10 * SB_MZ_STILL;
        speed = fmax(speed, c->travels[motion].speed);
    }
    for (sb_mz_case *c = first; c < end; c++) {
        sb_mz_travel *travel = &c->travels[motion];
        travel->happens = rests && differs && speed > 0;
        travel->speed = travel->speed > 0 ? travel->speed : speed;
        s->survey.motions.at[motion].varies |= travel->happens;
    }
}

// Of the chosen probes, the one that is most like this one: first by its switches, and then by its motions.
static uint32_t most_alike(const choice *chosen, const probe *seen) {
    uint32_t best = 0;
    double least = INFINITY;
    for (uint32_t i = 0; i < chosen->count; i++) {
        const probe *other = chosen->at[i];
        double gap = other->motions == seen->motions ? 0 : 1 + atan(fabs(other->displacement - seen->displacement));
        gap += other->switches == seen->switches ? 0 : 10;
        best = gap < least ? i : best;
        least = fmin(least, gap);
    }
    return best;
}

// The input's cases are the last ones. Where a piece of its range has several probes, each band starts at its own.
static void add_bands(sb_mz_surveyor *s, const sb_input *input, const choice *chosen, const probes *all) {
    uint32_t first_case = s->survey.cases.count - chosen->count, before = SB_NONE;
    double piece = NAN;
    for (uint32_t i = 0; i < all->count; i++) {
        const probe *seen = &all->at[input->control == SB_CONTROL_SLIDER ? (i + 1) % all->count : i];
        uint32_t result = first_case + (most_alike(chosen, seen) + chosen->count - 1) % chosen->count;
        if (result != before)
            SB_PUSH(s->arena, &s->survey.bands, (sb_mz_band){seen->from == piece ? seen->value : seen->from, result});
        before = result;
        piece = seen->from;
    }
}

// Returns whether the input got any.
static bool add_cases(sb_mz_surveyor *s, const sb_input *input, const choice *chosen, bool takes_time) {
    double steps = takes_time ? (1.0 + s->has_schedule) * SB_MZ_CASE_S / SB_MZ_STEP_S : 3;
    if (chosen->count < 2 || !sb_mz_afford(s, chosen->count * steps))
        return false;
    for (uint32_t i = 1; i <= chosen->count; i++)
        sb_mz_add_case(s, input, chosen->at[i % chosen->count]->value);
    sb_mz_case *end = s->survey.cases.at + s->survey.cases.count, *first = end - chosen->count;
    if (takes_time)
        simulate_in_turn(s, first, end, false);
    else
        evaluate_each(s, first, end);
    if (takes_time && s->has_schedule)
        simulate_in_turn(s, first, end, true);
    for (uint32_t i = 0; i < s->survey.motions.count; i++)
        compare_travels(s, i, first, end);
    return true;
}

void sb_mz_add_cases_of(sb_mz_surveyor *s, const sb_input *input) {
    if (!sb_mz_afford(s, 1))
        return;
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_input_effect effect = sb_input_effect_of(scratch, s->survey.rest, input, true, &s->drivers);
    s->budget.spent += effect.work;
    double probe_steps = 2 + (effect.takes_time ? PROBE_STEPS : 1);
    if (effect.values.count && sb_mz_afford(s, (effect.values.count + 1) * probe_steps)) {
        probe rest = probe_at(s, scratch, input, sb_instance_get(s->survey.rest, input->slot), effect.takes_time);
        probes all = probe_all(s, scratch, input, &effect);
        choice chosen =
            choose(s, scratch, &rest, &all, input->control == SB_CONTROL_SLIDER ? MAX_SLIDER_CASES : MAX_CASES);
        if (add_cases(s, input, &chosen, effect.takes_time))
            add_bands(s, input, &chosen, &all);
        if (chosen.is_short || effect.values.count == SB_MAX_INPUT_VALUES)
            sb_note(s->diags, SB_DIAG_DROPPED, SB_NOWHERE,
                    "the input '%s' has too many different results for an event each; it gets %u events", input->name,
                    chosen.count);
    }
    sb_arena_free(scratch);
}
