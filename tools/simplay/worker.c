#include "simplay/render/worker.h"

#include <SDL.h>
#include <stdatomic.h>

#define STACK_BYTES (8U << 20)

struct worker {
    void (*work)(void *context);
    void *context;
    SDL_Thread *thread;
    atomic_bool done;
};

const bool worker_has_thread = true;

static int run(void *context) {
    worker *w = context;
    w->work(w->context);
    w->done = true;
    return 0;
}

static void join(void *context) {
    SDL_WaitThread(((worker *)context)->thread, NULL);
}

worker *worker_start(sb_arena *arena, void (*work)(void *context), void *context) {
    worker *w = SB_NEW(arena, worker, 1);
    *w = (worker){.work = work, .context = context};
    sb_defer(arena, join, w);
    w->thread = SDL_CreateThreadWithStackSize(run, "loader", STACK_BYTES, w);
    if (!w->thread)
        run(w);
    return w;
}

bool worker_is_done(const worker *w) {
    return w->done;
}
