// The takes that a model deserves: a run, and then one for each input, each cycle and each clip.
#pragma once

#include "sample/record.h"

typedef struct sb_take_plan {
    sb_play play;
    double duration_s; // of the run; with 0 there is none
    bool may_shorten;  // nobody asked for that length, so a very large model gets less
    bool face_viewer;  // in the run, facing nodes turn to a viewer far along +Z
    bool named;        // make the other takes too
    double tolerance_m;
} sb_take_plan;

// If there is a run, and any take at all, the run comes first. Returns NULL with the reason in `diags`.
sb_recording *sb_record(sb_arena *arena, const sb_model *model, const sb_take_plan *plan, sb_diags *diags);
