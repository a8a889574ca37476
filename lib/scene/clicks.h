// The commonest kinds of click. Each has one action, and applies to its node's meshes.
#pragma once

#include "scene/scene.h"

// Turns an input from 0 to 1, and from anything else to 0.
sb_click sb_click_toggle(sb_arena *arena, uint32_t input);
// Moves a switch to its next position. `input` counts the positions from 1 up to its `max`, and the signal `position`
// counts them from 0.
sb_click sb_click_cycle(sb_arena *arena, const sb_asset *asset, uint32_t input, uint32_t position);

bool sb_click_has_area(const sb_click *click);
