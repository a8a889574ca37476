#include "base/interrupts.h"

#include "base/os/building.h"

#include <signal.h>
#include <stdatomic.h>

// A signal belongs to the whole process, and its handler gets no context.
static atomic_int holds, pending; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// The shell learns from the exit status which signal it was.
static void end_if_free(void) {
    int number = pending;
    if (number && !holds) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void note_interrupt(int number) {
    signal(number, note_interrupt); // ISO C lets the system reset the handler
    pending = number;
    end_if_free();
#ifdef _WIN32
    // Here a handler has a thread of its own. If the console is closing, the process ends as soon as it returns.
    if (number == SIGBREAK)
        sb_os_sleep(4);
#endif
}

void sb_interrupts_catch(void) {
#ifdef _WIN32
    static const int numbers[] = {SIGINT, SIGTERM, SIGBREAK};
#else
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
#endif
    for (size_t i = 0; i < SB_COUNT(numbers); i++)
        if (signal(numbers[i], note_interrupt) == SIG_IGN) // as under nohup
            signal(numbers[i], SIG_IGN);
}

static void release(void *unused) {
    (void)unused;
    holds--;
    end_if_free();
}

void sb_interrupts_hold(sb_arena *arena) {
    holds++;
    sb_defer(arena, release, NULL);
}

bool sb_interrupted(void) {
    return pending != 0;
}

bool sb_interrupts_take(void) {
    return atomic_exchange(&pending, 0) != 0;
}
