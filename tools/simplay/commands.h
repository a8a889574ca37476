// What the player's own keys do. One table gives each its action and its line in the list that `?` shows.
#pragma once

#include "simplay/player.h"

#include <SDL.h>

// Returns false if the key has no command.
bool run_command(player *p, SDL_Keycode key);
// Whether the key's command auto-repeats while the key is held.
bool command_repeats(SDL_Keycode key);

typedef struct key_help {
    const char *keys, *does;
} key_help;

// A row of the list of keys, or NULL past the last.
const key_help *command_help(size_t index);
