// An asset that shows a number in figures, such as a game's score.
#pragma once

#include "scene/scene.h"

#define SB_COUNTER_INPUT "number"

enum { SB_COUNTER_MINUS = 10, SB_COUNTER_POINT, SB_COUNTER_SIGNS }; // after the digits

// In Blender's axes: it is read along x, with y up the page.
typedef struct sb_counter {
    uint32_t meshes[SB_COUNTER_SIGNS]; // or SB_NONE
    double widths[SB_COUNTER_SIGNS];   // every digit gets the room of the 0
    uint32_t decimals;
    sb_vec3 anchor; // `share` of its width lies to the left of this
    double share;
} sb_counter;

uint32_t sb_counter_asset(sb_scene *scene, const char *name, const sb_counter *counter);
