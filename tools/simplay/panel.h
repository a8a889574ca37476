// All that is drawn beside and over the picture: the panel, a part's card, notices, figures and the list of keys.
#pragma once

#include "simplay/player.h"

#include <SDL.h>

typedef struct panel panel;

panel *panel_new(player *p, float pixels_per_point);

// Draws on a surface that has the picture at its right-hand end.
void panel_draw(panel *self, const surface *target);
// Returns whether the panel consumed the event.
bool panel_handle(panel *self, const SDL_Event *event);
// Whether a number field has the keyboard focus.
bool panel_is_typing(const panel *self);
// Whether the panel is animating, and so needs redrawing without any event.
bool panel_is_fading(const panel *self);
