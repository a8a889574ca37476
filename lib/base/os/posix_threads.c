#include "base/os/os.h"

#include <pthread.h>
#include <time.h>
#include <unistd.h>

enum { MOST_THREADS = 256, STACK_BYTES = 8 << 20 };

double sb_os_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

uint32_t sb_os_core_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count < 1 ? 1 : (uint32_t)count;
}

typedef struct call {
    void (*work)(void *context);
    void *context;
} call;

static void *thread_main(void *context) {
    const call *c = context;
    c->work(c->context);
    return NULL;
}

void sb_os_run_threads(uint32_t count, void (*work)(void *context), void *context) {
    call c = {work, context};
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    uint32_t started = 0;
    if (count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, STACK_BYTES);
        while (started + 1 < SB_MIN(count, MOST_THREADS) &&
               pthread_create(&threads[started], &attributes, thread_main, &c) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(context);
    while (started)
        pthread_join(threads[--started], NULL);
}
