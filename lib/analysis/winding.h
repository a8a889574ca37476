// How far a driver turns its part between two steps. The two angles alone give that only up to whole turns, and a fast
// wheel makes more than half a turn in a step.
#pragma once

#include "runtime/expanded.h"

typedef enum sb_winding_kind {
    SB_WINDING_CONTINUOUS,  // the value never wraps
    SB_WINDING_ACCUMULATED, // it is an accumulator, whose rate is known
    SB_WINDING_WRAPPED,     // it is a function of the inputs and the time inside `mod`
    SB_WINDING_UNKNOWN,     // it may wrap by a test, or come from a machine that wraps it
} sb_winding_kind;

typedef struct sb_winding {
    sb_winding_kind kind;
    sb_formula formula;              // the driver's; without the `mod` if it is SB_WINDING_WRAPPED
    double value, unwrapped, time_s; // at the last step: the driver's value, that of `formula`, and the time elapsed
} sb_winding;

// `sources` is the driver's entry in sb_driver_sources().
sb_winding sb_winding_of(sb_arena *arena, const sb_driver *driver, uint32_t sources);

// Call this after every step, with the driver's value. Returns the turn since the last call, in radians and to well
// within half a turn; or 0 where only the shorter way round can be assumed.
double sb_winding_step(sb_winding *winding, const sb_instance *instance, const sb_placed_asset *owner, double value);
