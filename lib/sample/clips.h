// The clips that are sampled from a model: a run, and then one for each of the source's own clips, each input, each
// transition and each cycle.
#pragma once

#include "sample/tracks.h"

typedef struct sb_clip_plan {
    sb_play play;
    double duration_s; // of the run; with 0 there is none
    bool may_shorten;  // the length is a default, which is reduced for a very large model
    bool face_viewer;  // in the run, facing nodes turn to a viewer far along +Z
    bool named;        // make the other clips too
    double tolerance_m;
} sb_clip_plan;

// If there is a run, and any clip at all, the run comes first. Returns NULL with the reason in `diags`.
sb_recording *sb_sample_clips(sb_arena *arena, const sb_model *model, const sb_clip_plan *plan, sb_diags *diags);
