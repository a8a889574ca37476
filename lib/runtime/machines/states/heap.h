// A buddy allocator over a fixed block. The same requests always give the same offsets, each takes bounded time, and
// free neighbours coalesce, so that a script that once filled the heap does not leave it fragmented.
#pragma once

#include "base/core.h"

enum { SB_HEAP_GRAIN = 32, SB_HEAP_ORDERS = 20 }; // a block of order n is SB_HEAP_GRAIN << n bytes

typedef struct sb_heap {
    char *memory;
    uint8_t *free_marks; // for each granule: one more than the order of the free block that starts there, or 0
    unsigned top_order;
    struct sb_free_block *free[SB_HEAP_ORDERS];
    uint32_t taken[SB_HEAP_ORDERS];
} sb_heap;

// The memory that a heap of `bytes` needs, its bookkeeping included.
static inline size_t sb_heap_footprint(size_t bytes) {
    return bytes + bytes / SB_HEAP_GRAIN;
}

// `bytes` is the block size of one of the orders. `heap` and `memory` start zeroed, and may not move.
void sb_heap_init(sb_heap *heap, void *memory, size_t bytes);
// As realloc(), given the block's present size. Returns NULL if there is no room, or the new size is 0.
void *sb_heap_resize(sb_heap *heap, void *block, size_t size, size_t new_size);
// The size of the largest block in use.
size_t sb_heap_largest(const sb_heap *heap);
