#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for madvise

#include "base/os/memory.h"

#include <stdlib.h>

#ifdef __linux__

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

// The advice covers malloc's whole mapping. Advice on a part would split it, which realloc then could not move.
void sb_os_prefer_large_pages(void *block, size_t bytes) {
    size_t before = (uintptr_t)block % (uintptr_t)sysconf(_SC_PAGESIZE);
    madvise((char *)block - before, before + bytes, MADV_HUGEPAGE);
}

// Writing malloc's header would fault in small pages for a whole large one, so the block is aligned to start after it.
void *sb_os_large_pages(size_t count) {
    void *pages = aligned_alloc(SB_OS_LARGE_PAGE_BYTES, count * SB_OS_LARGE_PAGE_BYTES);
    if (pages)
        sb_os_prefer_large_pages(pages, count * SB_OS_LARGE_PAGE_BYTES);
    return pages;
}

#else

void sb_os_prefer_large_pages(void *block, size_t bytes) {
    (void)block;
    (void)bytes;
}

void *sb_os_large_pages(size_t count) {
    return malloc(count * SB_OS_LARGE_PAGE_BYTES);
}

#endif
