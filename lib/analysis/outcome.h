// What becomes of a formula's value on its way to the node: by its driver's channel, group and damper.
#pragma once

#include "scene/scene.h"

// `formula`, which stands for the driver's value, reduced to what a switch makes of it: the state that it picks, with
// -1 and the number of states for all that hide; or whether the node shows or glows at all. For any other channel it
// is `formula` itself.
sb_formula sb_formula_outcome(sb_arena *arena, const sb_asset *asset, const sb_driver *driver, sb_formula formula);

// The period of a channel's value: a full turn, or one tile of a texture. It is 0 for channels that do not repeat.
double sb_channel_cycle(sb_channel channel);

// How many times a second a driver is updated in a run of `rate_hz` steps a second.
double sb_driver_update_hz(const sb_asset *asset, const sb_driver *driver, double rate_hz);

// The seconds that a damper needs to come close to a new value; 0 if there is no damper.
double sb_damper_settling_time(const sb_damper *damper);
