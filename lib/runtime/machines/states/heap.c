#include "runtime/machines/states/heap.h"

#ifdef SB_WITH_LUA

#include <string.h>

typedef struct sb_free_block {
    struct sb_free_block *next, **link;
} free_block;

static size_t size_of(unsigned order) {
    return (size_t)SB_HEAP_GRAIN << order;
}

// The smallest order whose blocks hold `size` bytes, or SB_HEAP_ORDERS if there is none.
static unsigned order_of(size_t size) {
    unsigned order = 0;
    while (order < SB_HEAP_ORDERS && size_of(order) < size)
        order++;
    return order;
}

static void enlist(sb_heap *heap, size_t offset, unsigned order) {
    free_block *block = (free_block *)(heap->memory + offset);
    *block = (free_block){heap->free[order], &heap->free[order]};
    if (block->next)
        block->next->link = &block->next;
    heap->free[order] = block;
    heap->free_marks[offset / SB_HEAP_GRAIN] = (uint8_t)(order + 1);
}

static void delist(sb_heap *heap, size_t offset) {
    const free_block *block = (free_block *)(heap->memory + offset);
    *block->link = block->next;
    if (block->next)
        block->next->link = block->link;
    heap->free_marks[offset / SB_HEAP_GRAIN] = 0;
}

// Keeps the start of a block, and frees the rest.
static void *trim(sb_heap *heap, size_t offset, unsigned order, unsigned wanted) {
    while (order-- > wanted)
        enlist(heap, offset + size_of(order), order);
    heap->taken[wanted]++;
    return heap->memory + offset;
}

static void *take(sb_heap *heap, unsigned wanted) {
    for (unsigned order = wanted; order <= heap->top_order; order++) {
        if (!heap->free[order])
            continue;
        size_t offset = (size_t)((char *)heap->free[order] - heap->memory);
        delist(heap, offset);
        return trim(heap, offset, order, wanted);
    }
    return NULL;
}

static void give_back(sb_heap *heap, size_t offset, unsigned order) {
    heap->taken[order]--;
    while (order < heap->top_order && heap->free_marks[(offset ^ size_of(order)) / SB_HEAP_GRAIN] == order + 1) {
        delist(heap, offset ^ size_of(order));
        offset &= ~size_of(order++);
    }
    enlist(heap, offset, order);
}

void sb_heap_init(sb_heap *heap, void *memory, size_t bytes) {
    heap->memory = memory;
    heap->free_marks = (uint8_t *)memory + bytes;
    heap->top_order = order_of(bytes);
    enlist(heap, 0, heap->top_order);
}

void *sb_heap_resize(sb_heap *heap, void *block, size_t size, size_t new_size) {
    unsigned wanted = order_of(new_size);
    if (!block)
        return new_size ? take(heap, wanted) : NULL;
    unsigned order = order_of(size);
    size_t offset = (size_t)((char *)block - heap->memory);
    if (new_size && wanted <= order) {
        heap->taken[order]--;
        return trim(heap, offset, order, wanted);
    }
    void *moved = new_size ? take(heap, wanted) : NULL;
    if (moved)
        memcpy(moved, block, size);
    if (moved || !new_size)
        give_back(heap, offset, order);
    return moved;
}

size_t sb_heap_largest(const sb_heap *heap) {
    unsigned order = heap->top_order;
    while (order && !heap->taken[order])
        order--;
    return size_of(order);
}

#endif
