// OpenBVE's damper. It is no spring: it samples its input about once in 1 / frequency seconds, and between samples
// follows the step response of an oscillator in closed form.
#pragma once

#include "scene/scene.h"

typedef struct sb_damper_state {
    double start, target, output;
    double slope; // at the start of the segment, as a share of the step
    double clock_s;
} sb_damper_state;

static inline sb_damper_state sb_damper_settled(double input) {
    return (sb_damper_state){.start = input, .target = input, .output = input};
}

// The oscillator's two solutions at one moment, cached because copies of a damper are mostly in phase.
typedef struct sb_damper_memo {
    double clock_s, even, odd;
} sb_damper_memo;
#define SB_DAMPER_MEMOS ((sb_damper_memo[2]){{NAN}, {NAN}})

// Returns the new output. `memos` starts as SB_DAMPER_MEMOS, and serves one `damper` only.
double sb_damper_step(sb_damper_state *state, const sb_damper *damper, double input, double delta_s,
                      sb_damper_memo memos[2]);
