// All that is drawn beside and over the picture: the sidebar, cards, notices, figures and the list of keys.
#pragma once

#include "simplay/session.h"

#include <SDL.h>

typedef struct panel panel;

// `s` is NULL for a screenshot, which has no cards.
panel *panel_new(player *p, session *s);

// Draws on a surface that has the picture, if anything plays, at its right-hand end. This comes before any event.
void panel_draw(panel *self, const surface *target, float pixels_per_point);
// Does what a key stands for, in the panel or in the player.
void panel_command(panel *self, SDL_Keycode key);
// For something new that is being opened.
void panel_forget_search(panel *self);
// Returns whether the panel consumed the event.
bool panel_handle(panel *self, const SDL_Event *event);
// Whether a field has the keyboard focus.
bool panel_is_typing(const panel *self);
// Whether the panel is animating, and so needs redrawing without any event.
bool panel_is_fading(const panel *self);
