// Work off the frame's thread. The host supplies these functions.
#pragma once

#include "simbake/base/arena.h"

typedef struct worker worker;

// False on a host that has no threads, where worker_start() does the work before it returns.
extern const bool worker_has_thread;

// Freeing `arena` waits for the work.
SB_NEVER_NULL worker *worker_start(sb_arena *arena, void (*work)(void *context), void *context);
bool worker_is_done(const worker *w);
