#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for madvise

#include "base/os/memory.h"

#ifdef __linux__

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// The advice covers malloc's whole mapping. On a part it would split the mapping, which realloc then could not move.
void sb_os_prefer_large_pages(void *block, size_t bytes) {
    size_t before = (uintptr_t)block % (uintptr_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - before, before + bytes, MADV_HUGEPAGE);
}

#else

void sb_os_prefer_large_pages(void *block, size_t bytes) {
    (void)block;
    (void)bytes;
}

#endif
