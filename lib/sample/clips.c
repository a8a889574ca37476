#include "sample/clips.h"

#include "sample/sampler.h"

#define SWEEP_SAMPLES 256U     // of a slider
#define MAX_SWEEP_VALUES 1024U // of whole numbers
#define SHORTEST_RUN_S 2

sb_run sb_sampler_prepare(const sb_sampler *sampler, sb_arena *arena) {
    sb_play play = sampler->plan->play;
    play.drive = NULL;
    play.settled = true;
    return sb_run_start(arena, sampler->model, &play, NULL);
}

sb_run sb_sampler_start(const sb_sampler *sampler, sb_arena *arena) {
    sb_run run = sb_sampler_prepare(sampler, arena);
    sb_run_step(&run);
    return run;
}

bool sb_sampler_afford(sb_sampler *sampler, double work) {
    return sb_budget_spend(&sampler->budget, work + 2 * sampler->step_work + sb_model_node_count(sampler->model));
}

void sb_mark_differences(const sb_instance *a, const sb_instance *b, const sb_placed_asset *placed, bool *marked) {
    SB_EACH (const sb_driver, driver, placed->asset->drivers)
        marked[sb_driver_id(placed, driver)] |=
            sb_instance_shown(a, placed, driver) != sb_instance_shown(b, placed, driver);
}

// ---- The run

static void select_for_run(const sb_sampler *s, sb_clip_sampler *clip, const sb_run *run) {
    uint32_t distance = sb_model_distance_slot(s->model);
    bool camera_moves = false;
    for (uint32_t i = 0; run->drive && i < run->drive->columns.count; i++)
        camera_moves |= run->slots[i] == distance && distance != SB_NONE;
    for (uint32_t i = 0; i < s->recording->tracks.count; i++) {
        const sb_node_track *track = &s->recording->tracks.at[i];
        if (track->property == SB_PROPERTY_FACING ? s->plan->face_viewer : camera_moves || !track->range_only)
            sb_clip_sampler_select(clip, i);
    }
}

static sb_sampled_clip empty_run(const sb_sampler *s) {
    return (sb_sampled_clip){.kind = SB_CLIP_RUN, .name = "drive", .step_s = 1 / s->rate_hz};
}

static bool sample_run(const sb_sampler *s, sb_diags *diags) {
    sb_clip_sampler clip = sb_clip_sampler_begin(s->recording, empty_run(s));
    sb_run run = sb_run_start(clip.arena, s->model, &s->plan->play, diags);
    uint64_t steps = sb_run_steps_until(&run, s->plan->duration_s);
    if (s->plan->duration_s > 0)
        select_for_run(s, &clip, &run);
    double affordable_s = fmax(floor(SB_SIMULATION_BUDGET / s->step_work / s->rate_hz), SHORTEST_RUN_S);
    if (s->plan->may_shorten && clip.selected.count && affordable_s < s->plan->duration_s) {
        steps = sb_run_steps_until(&run, affordable_s);
        sb_note(diags, SB_DIAG_APPROXIMATED, SB_NOWHERE,
                "the scene is so large that the first clip lasts only %.0f s; --duration makes it longer",
                affordable_s);
    }
    while (clip.selected.count && run.steps < steps) {
        sb_run_step(&run);
        sb_clip_sampler_sample(&clip, run.instance);
    }
    sb_clip_sampler_finish(&clip);
    return steps > 0;
}

// Viewers play the first clip unasked, so no other may take the place of a run in which nothing changes.
static void insert_empty_run(const sb_sampler *s) {
    sb_recording *recording = s->recording;
    SB_PUSH(recording->arena, &recording->clips, (sb_sampled_clip){0});
    memmove(recording->clips.at + 1, recording->clips.at, (recording->clips.count - 1) * sizeof(sb_sampled_clip));
    recording->clips.at[0] = empty_run(s);
}

// ---- Sweeps: one second in which an input crosses its range, while time stands still and the dampers are settled

static bool same_keys(const sb_track_keys *a, const sb_track_keys *b) {
    return a->track == b->track && a->keys.times.count == b->keys.times.count &&
           sb_samples_equal(a->keys.times.at, b->keys.times.at, a->keys.times.count) &&
           sb_samples_equal(a->keys.values.at, b->keys.values.at, a->keys.values.count);
}

// Whether the sweep of a member, such as `speed[0]`, is the same as that of its family's bare name.
static bool repeats_family(const sb_sampler *s, const sb_sampled_clip *sweep) {
    uint32_t family = sb_model_signal(s->model, sweep->input->slot)->family;
    SB_EACH (const sb_sampled_clip, other, s->recording->clips) {
        bool same =
            other->kind == SB_CLIP_SWEEP && other->input->slot == family && other->tracks.count == sweep->tracks.count;
        for (uint32_t i = 0; same && i < sweep->tracks.count; i++)
            same = same_keys(&other->tracks.at[i], &sweep->tracks.at[i]);
        if (same)
            return true;
    }
    return false;
}

// Marks the drivers whose values are no longer `first`, and returns whether any is new.
static bool mark_changed(const sb_sampler *s, const sb_instance *instance, const double *first, bool *marked) {
    bool any = false;
    for (sb_placed_asset placed = {0}; sb_model_next_asset(s->model, &placed);)
        SB_EACH (const sb_driver, driver, placed.asset->drivers) {
            uint32_t id = sb_driver_id(&placed, driver);
            if (!marked[id] && sb_instance_shown(instance, &placed, driver) != first[id])
                any = marked[id] = true;
        }
    return any;
}

static const double *shown_values(const sb_sampler *s, sb_arena *arena, const sb_instance *instance) {
    double *values = SB_NEW(arena, double, sb_model_count(s->model).drivers);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(s->model, &placed);)
        SB_EACH (const sb_driver, driver, placed.asset->drivers)
            values[sb_driver_id(&placed, driver)] = sb_instance_shown(instance, &placed, driver);
    return values;
}

// An input reaches few tracks, so one is read only once a driver of it has changed. The camera needs no driver.
static void sample_sweep(sb_sampler *s, const sb_input *input) {
    double span = input->max - input->min;
    bool whole = input->control != SB_CONTROL_SLIDER && span >= 1 && span <= MAX_SWEEP_VALUES;
    // An integer input is sampled twice per unit, so that it changes halfway to the next value, where rounding would.
    uint32_t steps = whole ? 2 * (uint32_t)span : SWEEP_SAMPLES;
    if (input->control == SB_CONTROL_BUTTON || !(span > 0) || !sb_sampler_afford(s, steps * s->step_work))
        return;

    sb_sampled_clip sweep = {.kind = SB_CLIP_SWEEP, .name = input->name, .step_s = 1.0 / steps, .input = input};
    sb_clip_sampler clip = sb_clip_sampler_begin(s->recording, sweep);
    bool moves_camera = input->slot == sb_model_distance_slot(s->model);
    for (uint32_t i = 0; i < s->recording->tracks.count; i++) {
        const sb_node_track *track = &s->recording->tracks.at[i];
        if (track->property != SB_PROPERTY_FACING && !track->has_history && (!track->range_only || moves_camera))
            sb_clip_sampler_select(&clip, i);
    }
    sb_instance *instance = sb_sampler_start(s, clip.arena).instance;
    sb_instance_stop_machines(instance);
    const double *first = NULL;
    bool *marked = SB_NEW(clip.arena, bool, sb_model_count(s->model).drivers);
    for (uint32_t step = 0; clip.selected.count && step <= steps; step++) {
        double value = input->min + span * step / steps;
        sb_instance_set(instance, input->slot, input->control == SB_CONTROL_SLIDER ? value : floor(value + 0.5));
        sb_instance_settle(instance);
        sb_instance_step(instance, 0);
        if (!first)
            first = shown_values(s, clip.arena, instance);
        else if (!moves_camera && (mark_changed(s, instance, first, marked) || step == 1))
            sb_clip_sampler_attend_to(&clip, marked);
        sb_clip_sampler_sample(&clip, instance);
    }
    uint32_t before = s->recording->clips.count;
    sb_clip_sampler_finish(&clip);
    if (s->recording->clips.count > before && repeats_family(s, &SB_LAST(s->recording->clips)))
        s->recording->clips.count--;
}

// ---- All of them

static void sample_named(sb_sampler *s) {
    s->budget = (sb_budget){0};
    sb_sample_source_clips(s);
    sb_sample_transitions(s);
    // An input `clip.NAME` only plays a clip that has just been sampled at its proper length.
    SB_EACH (const sb_input, input, *sb_model_inputs(s->model))
        if (sb_model_signal(s->model, input->slot)->role != SB_ROLE_CLIP)
            sample_sweep(s, input);
    sb_sample_cycles(s);
}

static sb_sampler new_sampler(sb_recording *recording, const sb_clip_plan *plan) {
    const sb_scene *scene = sb_model_scene(recording->model);
    sb_model_counts counts = sb_model_count(recording->model);
    sb_sampler s = {
        .recording = recording,
        .model = recording->model,
        .plan = plan,
        .arena = sb_arena_child(recording->arena),
        .rate_hz = plan->play.rate_hz > 0 ? plan->play.rate_hz : SB_DEFAULT_RATE_HZ,
        .step_work = (double)counts.drivers + counts.placed_assets + counts.signals + recording->tracks.count,
    };
    s.placed_of = SB_NEW(s.arena, sb_indices, scene->assets.count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(s.model, &placed);)
        SB_PUSH(s.arena, &s.placed_of[placed.asset - scene->assets.at], placed.id);
    return s;
}

static void report_limits(const sb_sampler *s, sb_diags *diags) {
    if (s->budget.refusals)
        sb_note(diags, SB_DIAG_DROPPED, SB_NOWHERE,
                "the scene is too large to record a clip for every input, cycle and event; %u are left out",
                s->budget.refusals);
    if (s->recording->whole_turns > SB_MAX_WHOLE_TURNS)
        sb_warn(diags, SB_DIAG_APPROXIMATED, SB_NOWHERE,
                "fast parts turn too many times for the clips to hold, and then seem to slow down or turn backwards; "
                "shorten --duration, or raise --rate");
}

sb_recording *sb_sample_clips(sb_arena *arena, const sb_model *model, const sb_clip_plan *plan, sb_diags *diags) {
    sb_recording *recording = sb_recording_new(arena, model, &plan->play, plan->tolerance_m);
    sb_sampler s = new_sampler(recording, plan);
    // The second round plays the same values, so its bounds cannot exceed the first's.
    for (int round = 0; round == 0 || (round == 1 && sb_recording_tighten(recording)); round++) {
        if (!sample_run(&s, round ? NULL : diags))
            return NULL;
        if (plan->named && recording->tracks.count)
            sample_named(&s);
    }
    if (plan->duration_s > 0 && recording->clips.count && recording->clips.at[0].kind != SB_CLIP_RUN)
        insert_empty_run(&s);
    report_limits(&s, diags);
    sb_arena_free(s.arena);
    return recording;
}
