// The keyboard and the mouse as inputs of the model: `key.home`, `mouse.left`, `mouse.x`, `hover.Door` and the like.
// Each function feeds only those that the model has.
#pragma once

#include "simplay/player.h"

bool model_takes_key(const player *p, SDL_Keycode key);
void feed_key(player *p, SDL_Keycode key, bool down);
// `button` is one of SDL's.
void feed_button(player *p, int button, bool down);
void feed_wheel(player *p, int notches_up);
// In the picture's pixels. Outside it, the pointer is over nothing.
void feed_pointer(player *p, double x, double y);
