// Transitions: an input jumps to a value, and the parts that approach a target travel there in their own time. A sweep
// cannot show such a part, because time stands still in a sweep.
#include "sample/sampler.h"

#include "analysis/input_effect.h"
#include "analysis/outcome.h"
#include "analysis/recurrence.h"
#include "base/hash.h"
#include "base/number.h"

#define MAX_TRANSITION_S 60
#define MAX_TRANSITIONS 8U // for one input

// Where the approaching parts are heading, with the inputs as they are in some instance.
typedef struct targets {
    double *values;    // for each of the parts
    double duration_s; // until the last has arrived
} targets;

typedef struct planner {
    sb_sampler *sampler;
    sb_traced_drivers parts; // the drivers of those that approach a target
    targets rest;            // its duration is from the first step
} planner;

// `from` has each part's value at the start. A part that has no target with these inputs stays there.
static targets targets_in(const planner *p, sb_arena *arena, const sb_instance *instance, const double *from) {
    targets found = {.values = sb_clone(arena, from, p->parts.count, sizeof *from)};
    for (uint32_t i = 0; i < p->parts.count; i++) {
        const sb_traced_driver *part = &p->parts.at[i];
        sb_scope scope = sb_instance_scope(instance, &part->owner);
        sb_recurrence approach = sb_recurrence_at(&part->driver->formula, &scope);
        if (approach.kind != SB_RECURRENCE_APPROACH || approach.target == from[i])
            continue;
        double update_hz = sb_driver_update_hz(part->owner.asset, part->driver, p->sampler->rate_hz);
        double duration_s = sb_approach_duration(&approach, from[i], update_hz) + 1 / update_hz +
                            sb_damper_settling_time(&part->driver->damper);
        found.values[i] = approach.target;
        found.duration_s = sb_clamp(duration_s, found.duration_s, MAX_TRANSITION_S);
    }
    return found;
}

// An instance in which every part has reached the target that it has at rest.
static sb_instance *start_at_targets(const planner *p, sb_arena *arena) {
    sb_run run = sb_sampler_start(p->sampler, arena);
    sb_run_until(&run, p->rest.duration_s);
    return run.instance;
}

static void sample_transition(const planner *p, const sb_input *input, double value, double duration_s) {
    sb_sampler *s = p->sampler;
    if (!sb_sampler_afford(s, 3 * (p->rest.duration_s + duration_s) * s->rate_hz * s->step_work))
        return;
    uint32_t steps = (uint32_t)ceil(duration_s * s->rate_hz);
    sb_sampled_clip transition = {
        .kind = SB_CLIP_TRANSITION,
        .name = sb_sprintf(s->recording->arena, "%s_to_%s", input->name, sb_number_digits(value, 6).at),
        .step_s = 1 / s->rate_hz,
        .input = input,
        .value = value,
    };
    sb_clip_sampler clip = sb_clip_sampler_begin(s->recording, transition);

    // A second instance, left alone, shows what would have moved anyway.
    sb_instance *played = start_at_targets(p, clip.arena), *idle = start_at_targets(p, clip.arena);
    bool *marked = SB_NEW(clip.arena, bool, sb_model_count(s->model).drivers);
    sb_instance_set(played, input->slot, value);
    for (uint32_t step = 0; step < steps; step++) {
        sb_instance_step(played, transition.step_s);
        sb_instance_step(idle, transition.step_s);
        for (sb_placed_asset placed = {0}; sb_model_next_asset(s->model, &placed);)
            sb_mark_differences(played, idle, &placed, marked);
    }
    sb_clip_sampler_select_driven(&clip, marked);

    played = start_at_targets(p, clip.arena);
    sb_clip_sampler_sample(&clip, played);
    sb_instance_set(played, input->slot, value);
    for (uint32_t step = 0; step < steps; step++) {
        sb_instance_step(played, transition.step_s);
        sb_clip_sampler_sample(&clip, played);
    }
    sb_clip_sampler_finish(&clip);
}

// Each value that sends the parts somewhere new gets a clip, the highest first.
static void sample_input(const planner *p, sb_arena *arena, const sb_input *input) {
    sb_sampler *s = p->sampler;
    sb_input_effect effect = sb_input_effect_of(arena, s->recording->rest, input, false, &p->parts);
    s->budget.spent += effect.work;
    if (!effect.values.count || !sb_sampler_afford(s, effect.values.count * s->step_work))
        return;
    sb_instance *instance = sb_sampler_start(s, arena).instance;
    sb_map known = {.arena = arena};
    for (uint32_t i = effect.values.count, made = 0; i-- > 0 && made < MAX_TRANSITIONS;) {
        sb_instance_set(instance, input->slot, effect.values.at[i].value);
        sb_instance_step(instance, 0);
        targets there = targets_in(p, arena, instance, p->rest.values);
        sb_digest digest = sb_digest_of(there.values, p->parts.count * sizeof *there.values);
        if (there.duration_s == 0 || sb_map_get(&known, SB_KEY(digest)) != SB_NONE)
            continue;
        sb_map_put(&known, SB_KEY(digest), made++);
        sample_transition(p, input, effect.values.at[i].value, there.duration_s);
    }
}

void sb_sample_transitions(sb_sampler *sampler) {
    planner p = {.sampler = sampler};
    SB_ARRAY(double) first_values = {0};
    SB_EACH (const sb_node_track, track, sampler->recording->tracks) {
        if (!track->driver || !track->has_history ||
            sb_recurrence_of(&track->driver->formula).kind != SB_RECURRENCE_APPROACH)
            continue;
        SB_PUSH(sampler->arena, &p.parts, (sb_traced_driver){.owner = track->owner, .driver = track->driver});
        SB_PUSH(sampler->arena, &first_values,
                sb_instance_value(sampler->recording->rest, &track->owner, track->driver));
    }
    if (!p.parts.count)
        return;
    p.rest = targets_in(&p, sampler->arena, sampler->recording->rest, first_values.at);
    SB_EACH (const sb_input, input, *sb_model_inputs(sampler->model)) {
        if (input->control == SB_CONTROL_BUTTON || !sb_sampler_afford(sampler, 0))
            continue;
        sb_arena *scratch = sb_arena_child(sampler->arena);
        sample_input(&p, scratch, input);
        sb_arena_free(scratch);
    }
}
