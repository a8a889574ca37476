// What each of a cab's controls, gauges and lamps shows, and what a click on it does.
#pragma once

#include "formats/maszyna/vehicle/vehicle.h"

// An input, and the formula that a click sets it to.
typedef struct sb_mz_action {
    const char *input, *value; // NULL for no action
} sb_mz_action;

typedef struct sb_mz_control {
    const char *keys;  // with spaces between
    const char *value; // a formula, in the simulator's units
    // With both, the control is a handle, and each is for one half of it.
    sb_mz_action up[2], down[2];
    bool momentary;
} sb_mz_control;

// The control with this key, as it works in that cab of that type. `value` is NULL if no input stands for it.
sb_mz_control sb_mz_control_of(sb_arena *arena, const sb_mz_vehicle_type *type, sb_mz_cab cab, const char *key);
