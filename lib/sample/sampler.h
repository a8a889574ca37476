// What the files that make each kind of clip share.
#pragma once

#include "analysis/budget.h"
#include "sample/clip_sampler.h"
#include "sample/clips.h"

typedef struct sb_sampler {
    sb_recording *recording;
    const sb_model *model;
    const sb_clip_plan *plan;
    sb_arena *arena;
    double rate_hz;
    sb_indices *placed_of; // for each asset, the ids of its placed assets
    double step_work;      // of stepping and sampling the whole model once
    sb_budget budget;      // for all the clips but the run
} sb_sampler;

// A run with the plan's settings but not its drive, after its first step. Its dampers are settled.
sb_run sb_sampler_start(const sb_sampler *sampler, sb_arena *arena);
// The same before that step.
sb_run sb_sampler_prepare(const sb_sampler *sampler, sb_arena *arena);
// Spends the work of one more clip, and that of starting it. Returns false if the clip has to be left out.
bool sb_sampler_afford(sb_sampler *sampler, double work);

// Each of these adds all the clips of its kind.
void sb_sample_source_clips(sb_sampler *sampler);
void sb_sample_transitions(sb_sampler *sampler);
void sb_sample_cycles(sb_sampler *sampler);

// Marks, by driver id, the drivers of a placed asset whose values differ between two instances.
void sb_mark_differences(const sb_instance *a, const sb_instance *b, const sb_placed_asset *placed, bool *marked);
