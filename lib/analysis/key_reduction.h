// Key reduction by a cone of slopes. A line from the last key is extended for as long as it passes within a tolerance
// of every point that it skips. The slopes that do so form an interval, so each point takes constant time and memory.
#pragma once

#include "scene/formula.h"

typedef struct sb_slope_cone {
    double low, high;
} sb_slope_cone;

#define SB_OPEN_CONE ((sb_slope_cone){.low = -INFINITY, .high = INFINITY})

// A point, measured from the start of the line. `run` is above 0.
typedef struct sb_key_offset {
    double run, rise;
} sb_key_offset;

// Narrows the cone to the lines that pass near `skipped`, and returns whether the line to `end` is still one of them.
static inline bool sb_cone_extend(sb_slope_cone *cone, sb_key_offset skipped, sb_key_offset end, double tolerance) {
    cone->low = SB_MAX((skipped.rise - tolerance) / skipped.run, cone->low);
    cone->high = SB_MIN((skipped.rise + tolerance) / skipped.run, cone->high);
    double slope = end.rise / end.run;
    return !(slope < cone->low || slope > cone->high);
}

// The furthest key after `from`, up to `last`, that one span can reach. Only keys between linear spans are skipped.
const sb_key *sb_keys_span_end(const sb_key *from, const sb_key *last, double tolerance);
