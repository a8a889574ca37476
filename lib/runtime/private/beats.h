// When an asset's drivers need evaluating: at the moments when its clocks step, and when a signal of theirs changes.
#pragma once

#include "scene/scene.h"

// The moments at which `rate * time + offset` is a whole number.
typedef struct sb_beat {
    double rate, offset;
} sb_beat;

typedef struct sb_beats {
    bool is_stepped; // between its beats, time changes no driver. Otherwise the rest is incomplete
    SB_ARRAY(sb_beat) list;
    sb_indices signals; // that its drivers read or write
} sb_beats;

// The asset has no memory.
sb_beats sb_beats_of(sb_arena *arena, const sb_asset *asset);
// A time a little before the first beat that is not safely past. It may be before `time_s`.
double sb_next_beat_s(const sb_beats *beats, double time_s);
