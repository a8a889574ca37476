#include "sample/takes.h"

#define SWEEP_SAMPLES 256U       // of a slider
#define MAX_SWEEP_VALUES 1024U   // of whole numbers
#define LONG_CYCLE_SAMPLES 1440U // lands on every step of a hand that jumps 12, 24, 60 or 720 times a turn
#define SHORT_CYCLE_SAMPLES 240U
#define SHORT_CYCLE_S 4
#define MAX_CYCLE_S 60
#define MAX_CYCLE_UPDATES 4096
#define MAX_CLIP_S 3600
#define MAX_CUE_S 60  // for one that never comes to rest
#define CUE_WAIT_S 10 // for one that has done nothing yet
#define SHORTEST_RUN_S 2
#define CUE_STILL_S 1 // of stillness ends one

// Each named take steps the whole model. This bounds the drivers, placements and subjects stepped for all of them.
#define WORK_LIMIT 100000000.0

typedef struct director {
    sb_recording *recording;
    const sb_model *model;
    const sb_take_plan *plan;
    sb_arena *arena;
    sb_diags *diags;
    uint32_t distance;     // the slot of the camera's distance, or SB_NONE
    sb_indices *placed_of; // for each asset, the ids of its placed assets
    double step_work, work_left;
    sb_indices cued;       // the placed assets that a clip can reach
    double clip_step_work; // of stepping only them
    uint32_t left_out;
} director;

// An instance before its first step, which dies with the take.
static sb_run start_undriven(const director *d, sb_recorder *recorder) {
    sb_play play = d->plan->play;
    play.drive = NULL;
    play.settled = true;
    return sb_run_start(recorder->arena, d->model, &play, NULL);
}

static sb_run start_at_rest(const director *d, sb_recorder *recorder) {
    sb_run run = start_undriven(d, recorder);
    sb_run_step(&run);
    return run;
}

static bool afford_work(director *d, double work) {
    work += 2 * d->step_work + sb_model_node_count(d->model);
    if (work > d->work_left) {
        d->left_out++;
        return false;
    }
    d->work_left -= work;
    return true;
}

static bool afford(director *d, double steps) {
    return afford_work(d, steps * d->step_work);
}

// ---- The run

static bool record_run(const director *d) {
    sb_recorder recorder = sb_recorder_begin(d->recording);
    sb_run run = sb_run_start(recorder.arena, d->model, &d->plan->play, d->diags);
    uint64_t steps = sb_run_steps_until(&run, d->plan->duration_s);
    bool camera_moves = false;
    for (uint32_t i = 0; run.drive && i < run.drive->columns.count; i++)
        camera_moves |= run.slots[i] == d->distance && d->distance != SB_NONE;

    for (uint32_t i = 0; d->plan->duration_s > 0 && i < d->recording->subjects.count; i++) {
        const sb_subject *subject = &d->recording->subjects.at[i];
        if (subject->aspect == SB_ASPECT_FACING ? d->plan->face_viewer : camera_moves || !subject->range_only)
            sb_recorder_cast(&recorder, i);
    }
    double affordable_s = fmax(floor(WORK_LIMIT / d->step_work / run.rate_hz), SHORTEST_RUN_S);
    if (d->plan->may_shorten && recorder.cast.count && affordable_s < d->plan->duration_s) {
        steps = sb_run_steps_until(&run, affordable_s);
        sb_note(d->diags, SB_DIAG_APPROXIMATED, SB_NOWHERE,
                "the scene is so large that the first clip lasts only %.0f s; --duration makes it longer",
                affordable_s);
    }
    while (recorder.cast.count && run.steps < steps) {
        sb_run_step(&run);
        sb_recorder_sample(&recorder, run.instance);
    }
    sb_recorder_finish(&recorder, (sb_footage){.kind = SB_TAKE_RUN, .name = "drive", .step_s = 1 / run.rate_hz});
    return steps > 0;
}

// Viewers play the first clip unasked, so no sweep or cycle may take the place of a run in which nothing changes.
static void add_empty_run(const director *d) {
    sb_recording *recording = d->recording;
    SB_PUSH(recording->arena, &recording->takes, (sb_footage){0});
    memmove(recording->takes.at + 1, recording->takes.at, (recording->takes.count - 1) * sizeof(sb_footage));
    recording->takes.at[0] = (sb_footage){.kind = SB_TAKE_RUN, .name = "drive"};
}

// ---- Sweeps: one second in which an input crosses its range, while time stands still and the dampers are settled

static void record_sweep(director *d, const sb_input *input) {
    double span = input->max - input->min;
    bool whole = input->control != SB_CONTROL_SLIDER && span >= 1 && span <= MAX_SWEEP_VALUES;
    // A whole number is sampled twice, so that it changes halfway to the next, where rounding would.
    uint32_t steps = whole ? 2 * (uint32_t)span : SWEEP_SAMPLES;
    if (input->control == SB_CONTROL_BUTTON || !(span > 0) || !afford(d, steps))
        return;

    sb_recorder recorder = sb_recorder_begin(d->recording);
    for (uint32_t i = 0; i < d->recording->subjects.count; i++) {
        const sb_subject *subject = &d->recording->subjects.at[i];
        if (subject->aspect != SB_ASPECT_FACING && !subject->remembers &&
            (!subject->range_only || input->slot == d->distance))
            sb_recorder_cast(&recorder, i);
    }
    sb_instance *instance = start_at_rest(d, &recorder).instance;
    sb_instance_stop_machines(instance);
    for (uint32_t step = 0; recorder.cast.count && step <= steps; step++) {
        double value = input->min + span * step / steps;
        sb_instance_set(instance, input->slot, input->control == SB_CONTROL_SLIDER ? value : floor(value + 0.5));
        sb_instance_settle(instance);
        sb_instance_step(instance, 0);
        sb_recorder_sample(&recorder, instance);
    }
    sb_recorder_finish(&recorder,
                       (sb_footage){.kind = SB_TAKE_SWEEP, .name = input->name, .step_s = 1.0 / steps, .input = input});
}

// ---- Cycles: one period of all the parts that share it

typedef enum cycle_kind { CYCLE_NONE, CYCLE_TIMED, CYCLE_COUNTED, CYCLE_DRIVEN } cycle_kind;

typedef struct rhythm {
    cycle_kind kind;
    float period_s; // a float, so that rounding does not part what belongs together
    uint32_t updates;
} rhythm;

typedef struct member {
    uint32_t asset, driver;
} member;

typedef struct cycle {
    rhythm rhythm;
    double period_s;
    SB_ARRAY(member) members;
} cycle;

// The value that a driven cycle gives an input: any that makes it go will do.
static double going_value(const sb_signal *signal) {
    return signal->max > signal->min ? signal->max : 1;
}

// How fast a formula such as `value + delta * speed / 0.43` winds on, or 0 if it does not all the way round.
static double winding_rate(const sb_asset *asset, const sb_formula *formula, const double *signals, double turn) {
    uint64_t random = 0;
    sb_scope scope = {.signals = signals, .curves = asset->curves.at, .delta_s = 0x1p-16, .random = &random};
    double rate = 0;
    for (int part = 1; part < 16; part += 7) {
        scope.value = turn * part / 16;
        double here = (sb_formula_eval(formula, &scope) - scope.value) / scope.delta_s;
        if (part > 1 && fabs(here - rate) > 1e-6 * fabs(rate))
            return 0;
        rate = here;
    }
    scope.delta_s = 0;
    return sb_formula_eval(formula, &scope) == scope.value ? rate : 0;
}

static cycle cycle_of(const director *d, const sb_asset *asset, const sb_driver *driver, const double *going) {
    const sb_baked *baked = &driver->baked;
    cycle found = {0};
    if (baked->period > 0 && baked->of == SB_OF_UPDATES && baked->period <= MAX_CYCLE_UPDATES) {
        double refresh_s = driver->group == SB_NONE ? 0 : asset->groups.at[driver->group].refresh_s;
        double rate_hz = d->plan->play.rate_hz > 0 ? d->plan->play.rate_hz : SB_DEFAULT_RATE_HZ;
        found.rhythm = (rhythm){.kind = CYCLE_COUNTED, .updates = (uint32_t)ceil(baked->period)};
        found.period_s = found.rhythm.updates * (ceil(refresh_s * rate_hz) + 1) / rate_hz;
    } else if (baked->period > 0 && (baked->of == SB_OF_TIME || baked->of == SB_OF_ELAPSED)) {
        found = (cycle){.rhythm.kind = CYCLE_TIMED, .period_s = baked->period};
    } else if (driver->channel == SB_CHANNEL_TURN || driver->channel == SB_CHANNEL_TEXTURE_SHIFT) {
        double turn = driver->channel == SB_CHANNEL_TURN ? 2 * SB_PI : 1;
        double rate = fabs(winding_rate(asset, &driver->formula, going, turn));
        if (rate > 1e-6)
            found = (cycle){.rhythm.kind = CYCLE_DRIVEN, .period_s = turn / rate};
    }
    found.rhythm.period_s = (float)fmin(found.period_s, 1e30);
    return found;
}

// What the marked drivers of a node act on.
typedef struct reach {
    bool shown, children, look, look_below;
} reach;

static reach reach_of(const sb_placed_node *at, const bool *marked) {
    reach found = {0};
    for (const sb_driver *driver = NULL; sb_node_next_driver(at, &driver);) {
        sb_channel channel = driver->channel;
        if (!marked[sb_driver_id(&at->owner, driver)])
            continue;
        found.shown |= channel == SB_CHANNEL_VISIBLE;
        found.children |= channel == SB_CHANNEL_STATE;
        found.look |= channel == SB_CHANNEL_EMISSION;
        found.look_below |= sb_channels[channel].kind == SB_AFFECTS_MATERIAL && sb_channels[channel].inherited;
    }
    return found;
}

static bool is_reached(const sb_subject *subject, reach here, const bool *marked) {
    if (subject->aspect == SB_ASPECT_MOTION) {
        bool any = false;
        for (uint32_t i = 0; i < subject->width; i++)
            any |= marked[sb_driver_id(&subject->owner, subject->driver + i)];
        return any;
    }
    if (subject->aspect == SB_ASPECT_SHOWN)
        return here.shown;
    return subject->aspect != SB_ASPECT_FACING && (here.look || here.look_below);
}

static void cast_marked(const director *d, sb_recorder *recorder, const bool *marked) {
    const sb_recording *recording = d->recording;
    reach *reaches = SB_NEW(recorder->arena, reach, sb_model_node_count(d->model));
    for (sb_placed_node at = {0}; sb_model_next_node(d->model, &at);) {
        reach *here = &reaches[at.id], above = at.parent == SB_NONE ? (reach){0} : reaches[at.parent];
        *here = reach_of(&at, marked);
        here->look_below |= above.look_below;
        here->shown |= above.children && at.node->state != SB_NONE;
        for (uint32_t i = recording->first_subject[at.id]; i < recording->first_subject[at.id + 1]; i++)
            if (is_reached(&recording->subjects.at[i], *here, marked))
                sb_recorder_cast(recorder, i);
    }
}

static void set_going(sb_instance *instance, const sb_placed_asset *placed, const sb_formula *formula) {
    SB_EACH (const sb_op, op, *formula)
        if (op->code == SB_OP_SIGNAL || op->code == SB_OP_MEMBER)
            sb_instance_set(instance, sb_signal_slot(placed, op->index),
                            going_value(&placed->asset->signals.at[op->index]));
}

// Casts the members of a cycle in every placement, and returns an instance that is ready to play it.
static sb_instance *start_cycle(const director *d, sb_recorder *recorder, const cycle *c) {
    sb_instance *instance = start_at_rest(d, recorder).instance;
    bool *marked = SB_NEW(recorder->arena, bool, sb_model_count(d->model).drivers);
    SB_EACH (const member, m, c->members) {
        SB_EACH (const uint32_t, index, d->placed_of[m->asset]) {
            sb_placed_asset placed = sb_model_placed_asset(d->model, *index);
            const sb_driver *driver = &placed.asset->drivers.at[m->driver];
            marked[sb_driver_id(&placed, driver)] = true;
            if (c->rhythm.kind == CYCLE_DRIVEN)
                set_going(instance, &placed, &driver->formula);
        }
    }
    cast_marked(d, recorder, marked);
    sb_instance_stop_machines(instance);
    // From midnight, so that a player can seek by the time of day; and a hair after, so that no jump is rounded late.
    sb_instance_set_time(instance, c->period_s * 1e-9);
    return instance;
}

static void record_cycle(director *d, const cycle *c) {
    bool counted = c->rhythm.kind == CYCLE_COUNTED, driven = c->rhythm.kind == CYCLE_DRIVEN;
    uint32_t steps = driven || c->period_s <= SHORT_CYCLE_S ? SHORT_CYCLE_SAMPLES : LONG_CYCLE_SAMPLES;
    if (counted)
        steps = 2 * c->rhythm.updates; // each is sampled twice, so that it holds
    if (!afford(d, steps))
        return;

    sb_recorder recorder = sb_recorder_begin(d->recording);
    sb_instance *instance = start_cycle(d, &recorder, c);
    for (uint32_t step = 0; step <= steps; step++) {
        if (!counted || (step && step % 2 == 0)) {
            sb_instance_settle(instance);
            sb_instance_step_to(instance, c->period_s * step / steps, step ? c->period_s / steps : 0);
        }
        sb_recorder_sample(&recorder, instance);
    }
    const sb_asset *asset = &sb_model_scene(d->model)->assets.at[c->members.at[0].asset];
    const char *part = asset->nodes.at[asset->drivers.at[c->members.at[0].driver].node].name;
    sb_recorder_finish(&recorder, (sb_footage){.kind = SB_TAKE_CYCLE,
                                               .name = sb_sprintf(d->recording->arena, "%s_cycle", part),
                                               .step_s = (driven ? 1 : fmin(c->period_s, MAX_CYCLE_S)) / steps,
                                               .period_s = driven ? 0 : c->period_s});
}

static void record_cycles(director *d) {
    SB_ARRAY(cycle) cycles = {0};
    sb_map known = {.arena = d->arena};
    for (uint32_t a = 0; a < sb_model_scene(d->model)->assets.count; a++) {
        const sb_asset *asset = &sb_model_scene(d->model)->assets.at[a];
        double *going = SB_NEW(d->arena, double, asset->signals.count);
        for (uint32_t i = 0; i < asset->signals.count; i++)
            going[i] = going_value(&asset->signals.at[i]);
        for (uint32_t i = 0; d->placed_of[a].count && i < asset->drivers.count; i++) {
            cycle found = cycle_of(d, asset, &asset->drivers.at[i], going);
            if (found.rhythm.kind == CYCLE_NONE || asset->drivers.at[i].node == SB_NONE)
                continue;
            uint32_t *index = sb_map_slot(&known, SB_KEY(found.rhythm));
            if (*index == SB_NONE)
                *index = SB_PUSH(d->arena, &cycles, found);
            assert(*index < cycles.count);
            SB_PUSH(d->arena, &cycles.at[*index].members, (member){a, i});
        }
    }
    SB_EACH (const cycle, c, cycles)
        record_cycle(d, c);
}

// ---- The source's own clips, played in every placement of their asset at once

static void hold_tracks(const director *d, sb_instance *instance, uint32_t asset, const sb_clip *clip, double t_s) {
    const sb_asset *owner = &sb_model_scene(d->model)->assets.at[asset];
    SB_EACH (const sb_track, track, clip->tracks) {
        double value = sb_curve_at(&owner->curves.at[track->curve], t_s);
        SB_EACH (const uint32_t, id, d->placed_of[asset]) {
            sb_placed_asset placed = sb_model_placed_asset(d->model, *id);
            uint32_t slot = sb_signal_slot(&placed, track->signal);
            if (owner->signals.at[track->signal].kind == SB_SIGNAL_VARIABLE)
                sb_instance_force(instance, slot, value);
            else
                sb_instance_set(instance, slot, value);
        }
    }
}

// In a scenery most placements only stand there or follow the clock, and need no stepping for any clip.
static bool can_be_cued(const sb_placed_asset *placed, const sb_asset *root, const bool *tracked) {
    const sb_asset *asset = placed->asset;
    if (placed->parent != 0 || placed->placement->bindings.count || asset->placements.count || asset->clips.count)
        return true;
    for (uint32_t i = 0; i < asset->signals.count; i++) {
        uint32_t above = sb_signal_source_of(placed, i).parent_signal;
        if (above != SB_NONE && (tracked[above] || root->signals.at[above].kind != SB_SIGNAL_INPUT ||
                                 root->signals.at[above].follows.count))
            return true;
    }
    return false;
}

static void find_cued_assets(director *d) {
    const sb_asset *root = sb_model_asset(d->model);
    bool *tracked = SB_NEW(d->arena, bool, root->signals.count);
    SB_EACH (const sb_clip, clip, root->clips)
        SB_EACH (const sb_track, track, clip->tracks)
            tracked[track->signal] = true;
    for (uint32_t i = 0; i < root->signals.count; i++)
        tracked[i] |= root->signals.at[i].family != SB_NONE && tracked[root->signals.at[i].family];
    for (sb_placed_asset placed = {0}; sb_model_next_asset(d->model, &placed);) {
        if (!can_be_cued(&placed, root, tracked))
            continue;
        SB_PUSH(d->arena, &d->cued, placed.id);
        d->clip_step_work += 1.0 + placed.asset->signals.count + placed.asset->drivers.count;
    }
}

static sb_run start_staged(const director *d, sb_recorder *recorder, uint32_t asset, const sb_clip *clip) {
    const sb_asset *owner = &sb_model_scene(d->model)->assets.at[asset];
    sb_run run = start_undriven(d, recorder);
    sb_clip stage = {0};
    SB_EACH (const sb_track, track, clip->tracks)
        if (clip->cue && owner->signals.at[track->signal].kind == SB_SIGNAL_PARAMETER)
            SB_PUSH(recorder->arena, &stage.tracks, *track);
    hold_tracks(d, run.instance, asset, &stage, 0);
    sb_run_step(&run);
    sb_instance_focus(run.instance, &d->cued);
    return run;
}

// How long a cue keeps things moving. A second instance, left alone, tells its doing from what goes on anyway.
static double cue_length(director *d, uint32_t asset, const sb_clip *clip) {
    sb_recorder rehearsal = sb_recorder_begin(d->recording);
    sb_run cued = start_staged(d, &rehearsal, asset, clip), idle = start_staged(d, &rehearsal, asset, clip);
    double *before = SB_NEW(rehearsal.arena, double, sb_model_count(d->model).drivers), last_change_s = 0;
    for (double t_s = 0; t_s < fmin(MAX_CUE_S, last_change_s > 0 ? last_change_s + CUE_STILL_S : CUE_WAIT_S);) {
        hold_tracks(d, cued.instance, asset, clip, t_s);
        sb_run_step(&cued);
        sb_run_step(&idle);
        t_s = sb_run_time(&cued);
        SB_EACH (const uint32_t, index, d->cued) {
            sb_placed_asset placed = sb_model_placed_asset(d->model, *index);
            SB_EACH (const sb_driver, driver, placed.asset->drivers) {
                double value = sb_instance_shown(cued.instance, &placed, driver);
                if (value != sb_instance_shown(idle.instance, &placed, driver) &&
                    value != before[sb_driver_id(&placed, driver)])
                    last_change_s = t_s;
                before[sb_driver_id(&placed, driver)] = value;
            }
        }
        d->work_left -= 2 * d->step_work;
    }
    sb_arena_free(rehearsal.arena);
    return last_change_s;
}

// Casts all but what changes by itself, such as a clock beside the part that the clip moves.
static void cast_for_clip(director *d, sb_recorder *recorder, uint32_t asset, const sb_clip *clip, uint32_t steps,
                          double step_s) {
    sb_instance *played = start_staged(d, recorder, asset, clip).instance;
    sb_instance *idle = start_staged(d, recorder, asset, clip).instance;
    bool *marked = SB_NEW(recorder->arena, bool, sb_model_count(d->model).drivers);
    if (!clip->cue) {
        sb_instance_stop_machines(played);
        sb_instance_stop_machines(idle);
    }
    for (uint32_t step = 0; step <= steps; step++) {
        hold_tracks(d, played, asset, clip, step * step_s);
        sb_instance_step_to(played, step * step_s, step ? step_s : 0);
        sb_instance_step_to(idle, step * step_s, step ? step_s : 0);
        SB_EACH (const uint32_t, index, d->cued) {
            sb_placed_asset placed = sb_model_placed_asset(d->model, *index);
            SB_EACH (const sb_driver, driver, placed.asset->drivers)
                marked[sb_driver_id(&placed, driver)] |=
                    sb_instance_shown(played, &placed, driver) != sb_instance_shown(idle, &placed, driver);
        }
    }
    cast_marked(d, recorder, marked);
}

static void record_clip(director *d, uint32_t asset, const sb_clip *clip) {
    double rate_hz = d->plan->play.rate_hz > 0 ? d->plan->play.rate_hz : SB_DEFAULT_RATE_HZ;
    double length_s = fmin(clip->length_s, MAX_CLIP_S);
    if (clip->cue && length_s <= 0) {
        if (!afford(d, 2 * CUE_STILL_S * rate_hz))
            return;
        length_s = cue_length(d, asset, clip);
    }
    double whole_steps = ceil(length_s * rate_hz);
    if (!(whole_steps > 0) || !afford_work(d, 3 * whole_steps * d->clip_step_work + 4 * d->step_work))
        return;

    uint32_t steps = (uint32_t)whole_steps;
    double step_s = length_s / steps;
    sb_recorder recorder = sb_recorder_begin(d->recording);
    cast_for_clip(d, &recorder, asset, clip, steps, step_s);
    sb_instance *instance = start_staged(d, &recorder, asset, clip).instance;
    if (!clip->cue)
        sb_instance_stop_machines(instance);
    for (uint32_t step = 0; step <= steps; step++) {
        hold_tracks(d, instance, asset, clip, step * step_s);
        sb_instance_step_to(instance, step * step_s, step ? step_s : 0);
        sb_recorder_sample(&recorder, instance);
    }
    sb_recorder_finish(&recorder, (sb_footage){.kind = SB_TAKE_CLIP, .name = clip->name, .step_s = step_s});
}

// ---- All of them

static void record_named(director *d) {
    const sb_scene *scene = sb_model_scene(d->model);
    d->work_left = WORK_LIMIT;
    d->left_out = 0;
    for (uint32_t a = scene->assets.count; a-- > 0;)
        for (uint32_t i = 0; d->placed_of[a].count && i < scene->assets.at[a].clips.count; i++)
            record_clip(d, a, &scene->assets.at[a].clips.at[i]);
    // An input `clip.NAME` only plays a clip that has just been recorded at its proper length.
    SB_EACH (const sb_input, input, *sb_model_inputs(d->model))
        if (sb_model_signal(d->model, input->slot)->role != SB_ROLE_CLIP)
            record_sweep(d, input);
    record_cycles(d);
}

sb_recording *sb_record(sb_arena *arena, const sb_model *model, const sb_take_plan *plan, sb_diags *diags) {
    sb_recording *recording = sb_recording_new(arena, model, &plan->play, plan->tolerance_m);
    director d = {.recording = recording, .model = model, .plan = plan, .arena = sb_arena_child(arena), .diags = diags};
    d.distance = sb_model_distance_slot(model);
    sb_model_counts counts = sb_model_count(model);
    d.step_work = (double)counts.drivers + counts.placed_assets + counts.signals + recording->subjects.count;
    d.placed_of = SB_NEW(d.arena, sb_indices, sb_model_scene(model)->assets.count);
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed);)
        SB_PUSH(d.arena, &d.placed_of[placed.asset - sb_model_scene(model)->assets.at], placed.id);
    if (plan->named)
        find_cued_assets(&d);

    // The second round plays the same values, so it cannot go further than the first.
    for (int round = 0; round == 0 || (round == 1 && sb_recording_tighten(recording)); round++) {
        if (!record_run(&d))
            return NULL;
        d.diags = NULL;
        if (plan->named && recording->subjects.count)
            record_named(&d);
    }
    if (plan->duration_s > 0 && recording->takes.count && recording->takes.at[0].kind != SB_TAKE_RUN)
        add_empty_run(&d);
    if (d.left_out)
        sb_note(diags, SB_DIAG_DROPPED, SB_NOWHERE,
                "the scene is too large to record a clip for every input, cycle and event; %u are left out",
                d.left_out);
    sb_arena_free(d.arena);
    return recording;
}
