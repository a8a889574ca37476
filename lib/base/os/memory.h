// Transparent huge pages, which affect only speed.
#pragma once

#include <stddef.h>

enum { SB_OS_LARGE_PAGE_BYTES = 2 << 20 };

// Asks for large pages behind a block from malloc. Filling fresh memory then takes one fault where it took 512.
void sb_os_prefer_large_pages(void *block, size_t bytes);
// Memory for free() but not for realloc(), in large pages where there are any. NULL if it cannot be had.
void *sb_os_large_pages(size_t count);
