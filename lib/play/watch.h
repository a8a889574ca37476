// What a trace can watch: a signal, or NODE.x, NODE.y, NODE.z (in the world) or NODE.visible.
#pragma once

#include "base/arena.h"
#include "simbake/runtime.h"

typedef enum sb_quantity { SB_WATCH_X, SB_WATCH_Y, SB_WATCH_Z, SB_WATCH_VISIBLE, SB_WATCH_SIGNAL } sb_quantity;

typedef struct sb_watch {
    const char *name;
    sb_quantity what;
    uint32_t index; // a node or a slot; SB_NONE if nothing has the name
} sb_watch;

sb_watch sb_watch_find(sb_arena *scratch, sb_instance *instance, const char *name);
double sb_watch_read(sb_instance *instance, const sb_watch *watch);
