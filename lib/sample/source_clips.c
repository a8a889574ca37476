// The source's own clips and cues. Each is played in every placement of its asset at once.
#include "sample/sampler.h"

#define MAX_CLIP_S 3600
#define MAX_CUE_S 60  // for a cue that never comes to rest
#define CUE_WAIT_S 10 // for one that has done nothing yet
#define CUE_STILL_S 1 // a cue is over once nothing has changed for this long

typedef struct player {
    sb_sampler *sampler;
    sb_indices cued;  // the placed assets that any clip can affect; only these are stepped
    double step_work; // of stepping them once
    uint32_t asset;   // of the clip in hand
    const sb_clip *clip;
} player;

// In a scenery most placements are static or follow the clock, and need no stepping for any clip.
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

static void find_cued_assets(player *p) {
    const sb_sampler *s = p->sampler;
    const sb_asset *root = sb_model_asset(s->model);
    bool *tracked = SB_NEW(s->arena, bool, root->signals.count);
    SB_EACH (const sb_clip, clip, root->clips)
        SB_EACH (const sb_track, track, clip->tracks)
            tracked[track->signal] = true;
    for (uint32_t i = 0; i < root->signals.count; i++)
        tracked[i] |= root->signals.at[i].family != SB_NONE && tracked[root->signals.at[i].family];
    for (sb_placed_asset placed = {0}; sb_model_next_asset(s->model, &placed);) {
        if (!can_be_cued(&placed, root, tracked))
            continue;
        SB_PUSH(s->arena, &p->cued, placed.id);
        p->step_work += 1.0 + placed.asset->signals.count + placed.asset->drivers.count;
    }
}

static const sb_asset *asset_of(const player *p) {
    return &sb_model_scene(p->sampler->model)->assets.at[p->asset];
}

static void hold_track(const player *p, sb_instance *instance, const sb_track *track, double t_s) {
    double value = sb_curve_at(&asset_of(p)->curves.at[track->curve], t_s);
    SB_EACH (const uint32_t, id, p->sampler->placed_of[p->asset]) {
        sb_placed_asset placed = sb_model_placed_asset(p->sampler->model, *id);
        uint32_t slot = sb_signal_slot(&placed, track->signal);
        if (placed.asset->signals.at[track->signal].kind == SB_SIGNAL_VARIABLE)
            sb_instance_force(instance, slot, value);
        else
            sb_instance_set(instance, slot, value);
    }
}

static void hold_tracks(const player *p, sb_instance *instance, double t_s) {
    SB_EACH (const sb_track, track, p->clip->tracks)
        hold_track(p, instance, track, t_s);
}

// A cue's parameters hold from before the first step. Other clips play with the machines stopped.
static sb_run start(const player *p, sb_arena *arena) {
    sb_run run = sb_sampler_prepare(p->sampler, arena);
    SB_EACH (const sb_track, track, p->clip->tracks)
        if (p->clip->cue && asset_of(p)->signals.at[track->signal].kind == SB_SIGNAL_PARAMETER)
            hold_track(p, run.instance, track, 0);
    sb_run_step(&run);
    sb_instance_focus(run.instance, &p->cued);
    if (!p->clip->cue)
        sb_instance_stop_machines(run.instance);
    return run;
}

// How long a cue keeps things moving; or 0 if the budget ends first. A second instance, left alone, shows what would
// have moved anyway.
static double cue_length(const player *p) {
    sb_sampler *s = p->sampler;
    sb_arena *scratch = sb_arena_child(s->arena);
    sb_run cued = start(p, scratch), idle = start(p, scratch);
    double *before = SB_NEW(scratch, double, sb_model_count(s->model).drivers), last_change_s = 0;
    for (double t_s = 0; t_s < fmin(MAX_CUE_S, last_change_s > 0 ? last_change_s + CUE_STILL_S : CUE_WAIT_S);) {
        hold_tracks(p, cued.instance, t_s);
        sb_run_step(&cued);
        sb_run_step(&idle);
        t_s = sb_run_time(&cued);
        SB_EACH (const uint32_t, id, p->cued) {
            sb_placed_asset placed = sb_model_placed_asset(s->model, *id);
            SB_EACH (const sb_driver, driver, placed.asset->drivers) {
                double value = sb_instance_shown(cued.instance, &placed, driver);
                double *last = &before[sb_driver_id(&placed, driver)];
                if (value != sb_instance_shown(idle.instance, &placed, driver) && value != *last)
                    last_change_s = t_s;
                *last = value;
            }
        }
        if (!sb_budget_spend(&s->budget, 2 * s->step_work)) {
            last_change_s = 0;
            break;
        }
    }
    sb_arena_free(scratch);
    return last_change_s;
}

static void step_clip(const player *p, sb_instance *instance, uint32_t step, double step_s) {
    hold_tracks(p, instance, step * step_s);
    sb_instance_step_to(instance, step * step_s, step ? step_s : 0);
}

// Selects what the clip changes, and not what changes by itself, such as a clock beside the part that the clip moves.
static void select_changed(const player *p, sb_clip_sampler *clip, uint32_t steps) {
    sb_instance *played = start(p, clip->arena).instance, *idle = start(p, clip->arena).instance;
    bool *marked = SB_NEW(clip->arena, bool, sb_model_count(p->sampler->model).drivers);
    double step_s = clip->clip.step_s;
    for (uint32_t step = 0; step <= steps; step++) {
        step_clip(p, played, step, step_s);
        sb_instance_step_to(idle, step * step_s, step ? step_s : 0);
        SB_EACH (const uint32_t, id, p->cued) {
            sb_placed_asset placed = sb_model_placed_asset(p->sampler->model, *id);
            sb_mark_differences(played, idle, &placed, marked);
        }
    }
    sb_clip_sampler_select_driven(clip, marked);
}

static void sample_clip(const player *p) {
    sb_sampler *s = p->sampler;
    double length_s = fmin(p->clip->length_s, MAX_CLIP_S);
    if (p->clip->cue && length_s <= 0) {
        if (!sb_sampler_afford(s, 2 * CUE_STILL_S * s->rate_hz * s->step_work))
            return;
        length_s = cue_length(p);
    }
    double whole_steps = ceil(length_s * s->rate_hz);
    if (!(whole_steps > 0) || !sb_sampler_afford(s, 3 * whole_steps * p->step_work + 4 * s->step_work))
        return;

    uint32_t steps = (uint32_t)whole_steps;
    sb_sampled_clip own = {.kind = SB_CLIP_SOURCE, .name = p->clip->name, .step_s = length_s / steps};
    sb_clip_sampler clip = sb_clip_sampler_begin(s->recording, own);
    select_changed(p, &clip, steps);
    sb_instance *instance = start(p, clip.arena).instance;
    for (uint32_t step = 0; step <= steps; step++) {
        step_clip(p, instance, step, own.step_s);
        sb_clip_sampler_sample(&clip, instance);
    }
    sb_clip_sampler_finish(&clip);
}

void sb_sample_source_clips(sb_sampler *sampler) {
    player p = {.sampler = sampler};
    find_cued_assets(&p);
    for (p.asset = sb_model_scene(sampler->model)->assets.count; p.asset-- > 0;) {
        for (uint32_t i = 0; sampler->placed_of[p.asset].count && i < asset_of(&p)->clips.count; i++) {
            p.clip = &asset_of(&p)->clips.at[i];
            sample_clip(&p);
        }
    }
}
