// The keyboard and the mouse's buttons as inputs of the model: `key.home`, `mouse.left` and the like.
// Each function feeds only those that the model has.
#pragma once

#include "simplay/player.h"

#include <SDL.h>

bool model_takes_key(const player *p, SDL_Keycode key);
void feed_key(player *p, SDL_Keycode key, bool down);
// `button` is one of SDL's.
void feed_button(player *p, int button, bool down);
void feed_wheel(player *p, int notches_up);
