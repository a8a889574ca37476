// Ranges for sliders and sweeps, worked out from what an asset does with its inputs.
#pragma once

#include "builder/scene_build.h"

// Gives a range and a control to each input that the asset uses and that has none, such as `pluginState[7]`, and fits
// broad ranges to the values that the formulas tell apart: `section` to the aspects of a signal, `trackDistance` to
// where a barrier falls. Where machines or placements may read an input too, its range only grows. Playback does not
// change.
void sb_ranges_fit(sb_scene *scene, uint32_t asset);
