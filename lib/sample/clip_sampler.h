// Sampling one clip: begin, select some tracks, sample after each step, and finish.
#pragma once

#include "sample/tracks.h"

// The most whole turns that all of a recording's clips may add to the shorter way between their samples.
#define SB_MAX_WHOLE_TURNS 2e6

typedef struct sb_clip_sampler {
    sb_recording *recording;
    sb_arena *arena; // dies when the clip is finished
    sb_sampled_clip clip;
    SB_ARRAY(struct sb_selected_track) selected;
    uint32_t samples;
} sb_clip_sampler;

// `clip` has everything but its tracks.
sb_clip_sampler sb_clip_sampler_begin(sb_recording *recording, sb_sampled_clip clip);
void sb_clip_sampler_select(sb_clip_sampler *sampler, uint32_t track);
// Selects the tracks that the marked drivers act on. `marked` is by driver id.
void sb_clip_sampler_select_driven(sb_clip_sampler *sampler, const bool *marked);
// Samples, from now on, only those of the selected tracks that the marked drivers act on. The others must keep their
// first values, until a later call marks them too. At least one sample has been taken.
void sb_clip_sampler_attend_to(sb_clip_sampler *sampler, const bool *marked);
void sb_clip_sampler_sample(sb_clip_sampler *sampler, sb_instance *instance);
// Adds the clip to the recording if anything changed in it. A run also keeps what merely differs from the rest pose.
void sb_clip_sampler_finish(sb_clip_sampler *sampler);
