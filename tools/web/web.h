// simplay on a web page. Each <sim-play> element has an instance of this program to itself, so its state is global.
// page/core.js is the other side of all that is exported or imported here.
#pragma once

#include "simplay/player.h"

#include <emscripten.h>

// Declares a function that the page calls as `name`.
#define EXPORT(type, name, parameters)                                                                                 \
    type web_##name parameters;                                                                                        \
    EMSCRIPTEN_KEEPALIVE type web_##name parameters

typedef struct web_state {
    sb_arena *arena;
    sb_arena *reply; // holds what the latest call returned
    player_options options;
    sb_drive drive;
    double package_bytes;
    bool has_gpu;
    player *player; // NULL until the package is open
} web_state;

extern web_state web;

// Frees the last reply, and returns the arena for the next.
SB_NEVER_NULL sb_arena *new_reply(void);

static inline playback *playing(void) {
    return web.player->now.playback;
}
