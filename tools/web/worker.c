// A page has threads only under headers that few servers send, so work is done at once.
#include "simplay/render/worker.h"

const bool worker_has_thread = false;

worker *worker_start(sb_arena *arena, void (*work)(void *context), void *context) {
    work(context);
    return sb_alloc(arena, 1, 1);
}

bool worker_is_done(const worker *w) {
    (void)w;
    return true;
}
