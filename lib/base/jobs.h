// Independent pieces of work on all cores.
#pragma once

#include "base/arena.h"

// Calls `job` for each index below `count`, on up to `threads` threads (0 for one a core), and waits. A job allocates
// only from the arena that it is given; afterwards that is a child of `arena`, so results outlive the call. If any job
// ran out of memory, so does `arena`.
void sb_run_jobs(sb_arena *arena, uint32_t count, uint32_t threads,
                 void (*job)(void *context, uint32_t index, sb_arena *arena), void *context);

// The same for jobs of very different lengths. Those of the greatest `weight` start first, so that no thread is left
// alone with a long one at the end.
void sb_run_heaviest_first(sb_arena *arena, uint32_t count, uint32_t threads,
                           uint64_t (*weight)(void *context, uint32_t index),
                           void (*job)(void *context, uint32_t index, sb_arena *arena), void *context);

// Does `work` and `job` at once, if `threads` allows, and returns what `work` does. That goes on using `arena`, perhaps
// on another thread, so it must allocate from none of that arena's ancestors. The job gets an arena of its own.
bool sb_run_beside(sb_arena *arena, uint32_t threads, bool (*work)(void *context),
                   void (*job)(void *context, sb_arena *arena), void *context);
