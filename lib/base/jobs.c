#include "base/jobs.h"

#include "base/os/os.h"

#include <stdatomic.h>
#include <stdlib.h>

typedef struct batch {
    void (*job)(void *context, uint32_t index, sb_arena *arena);
    void *context;
    uint32_t count;
    sb_arena **arenas; // one a thread
    atomic_uint next_thread, next_job;
    atomic_bool exhausted;
} batch;

typedef struct worker {
    batch *batch;
    sb_arena *arena;
} worker;

static bool take_jobs(void *context) {
    const worker *w = context;
    batch *b = w->batch;
    for (uint32_t index; !b->exhausted && (index = b->next_job++) < b->count;)
        b->job(b->context, index, w->arena);
    return true;
}

static void run_thread(void *context) {
    batch *b = context;
    worker w = {b, sb_arena_new()};
    b->arenas[b->next_thread++] = w.arena;
    if (!w.arena || sb_try(w.arena, take_jobs, &w) != SB_DONE)
        b->exhausted = true;
}

void sb_run_jobs(sb_arena *arena, uint32_t count, uint32_t threads,
                 void (*job)(void *context, uint32_t index, sb_arena *arena), void *context) {
    if (!threads)
        threads = count > 1 ? sb_os_core_count() : 1;
    threads = SB_MAX(SB_MIN(threads, count), 1);
    batch b = {.job = job, .context = context, .count = count, .arenas = SB_NEW(arena, sb_arena *, threads)};
    sb_os_run_threads(threads, run_thread, &b);
    for (uint32_t i = 0; i < threads; i++)
        if (b.arenas[i])
            sb_arena_move(b.arenas[i], arena);
    if (b.exhausted)
        sb_out_of_memory(arena);
}

// ---- In order of weight

typedef struct weighed {
    uint64_t weight;
    uint32_t index;
} weighed;

typedef struct ordered_batch {
    void (*job)(void *context, uint32_t index, sb_arena *arena);
    void *context;
    weighed *order;
} ordered_batch;

static int by_falling_weight(const void *left, const void *right) {
    const weighed *a = left, *b = right;
    return (a->weight < b->weight) - (a->weight > b->weight);
}

static void run_in_order(void *context, uint32_t place, sb_arena *arena) {
    const ordered_batch *b = context;
    b->job(b->context, b->order[place].index, arena);
}

void sb_run_heaviest_first(sb_arena *arena, uint32_t count, uint32_t threads,
                           uint64_t (*weight)(void *context, uint32_t index),
                           void (*job)(void *context, uint32_t index, sb_arena *arena), void *context) {
    ordered_batch b = {job, context, SB_NEW(arena, weighed, count)};
    for (uint32_t i = 0; i < count; i++)
        b.order[i] = (weighed){weight(context, i), i};
    if (count > 1)
        qsort(b.order, count, sizeof *b.order, by_falling_weight);
    sb_run_jobs(arena, count, threads, run_in_order, &b);
}

// ---- Beside the caller's own work

typedef struct pair {
    sb_arena *arena;
    bool (*work)(void *context);
    void (*job)(void *context, sb_arena *arena);
    void *context;
    sb_outcome outcome;
} pair;

static void run_one_of_pair(void *context, uint32_t index, sb_arena *arena) {
    pair *p = context;
    if (index)
        p->job(p->context, arena);
    else
        p->outcome = sb_try(p->arena, p->work, p->context);
}

bool sb_run_beside(sb_arena *arena, uint32_t threads, bool (*work)(void *context),
                   void (*job)(void *context, sb_arena *arena), void *context) {
    pair p = {arena, work, job, context, SB_OUT_OF_MEMORY};
    sb_run_jobs(arena, 2, threads, run_one_of_pair, &p);
    if (p.outcome == SB_OUT_OF_MEMORY)
        sb_out_of_memory(arena);
    return p.outcome == SB_DONE;
}
