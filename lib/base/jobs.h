// Independent pieces of work on all cores.
#pragma once

#include "base/arena.h"

// Calls `job` for each index below `count`, on up to `threads` threads (0 for one a core), and waits. A job allocates
// only from the arena that it is given; afterwards that is a child of `arena`, so results outlive the call. If any job
// ran out of memory, so does `arena`.
void sb_run_jobs(sb_arena *arena, uint32_t count, uint32_t threads,
                 void (*job)(void *context, uint32_t index, sb_arena *arena), void *context);
