#include "base/os/os.h"

#include "base/os/win32.h"

#include <process.h>

enum { MOST_THREADS = 256, STACK_BYTES = 8 << 20 };

double sb_os_now(void) {
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

uint32_t sb_os_core_count(void) {
    DWORD count = GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
    return count ? count : 1;
}

typedef struct call {
    void (*work)(void *context);
    void *context;
} call;

static unsigned __stdcall thread_main(void *context) {
    const call *c = context;
    c->work(c->context);
    return 0;
}

static HANDLE start_thread(call *c) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number
    return (HANDLE)_beginthreadex(NULL, STACK_BYTES, thread_main, c, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
}

void sb_os_run_threads(uint32_t count, void (*work)(void *context), void *context) {
    call c = {work, context};
    HANDLE threads[MOST_THREADS];
    uint32_t started = 0;
    while (started + 1 < SB_MIN(count, MOST_THREADS) && (threads[started] = start_thread(&c)))
        started++;
    work(context);
    while (started--) {
        WaitForSingleObject(threads[started], INFINITE);
        CloseHandle(threads[started]);
    }
}
