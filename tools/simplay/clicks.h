// The left button on a model's switches and controls.
#pragma once

#include "simbake/play/clicks.h"
#include "simplay/player.h"

// A control answers as the button goes down, and keeps it until it comes up: a click with an area, or a momentary one.
typedef struct pressed_control {
    sb_arena *arena; // NULL while none is pressed
    sb_click_effects effects;
} pressed_control;

// Presses the control at a pixel of the picture. Returns false if there is none.
bool control_press(player *p, pressed_control *control, double x, double y);
void control_release(player *p, pressed_control *control);

// Any other click answers once it is known not to be a drag. `node` is the one whose mesh was clicked.
void click_part(player *p, uint32_t node);
