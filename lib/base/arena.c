#include "base/arena.h"

#include "base/os/memory.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ASAN
#endif
#endif

// An array this large gets a block of its own, which realloc can grow. Other allocations get one only if they would
// fill much of a page. Under ASan every allocation gets one, so that ASan sees overruns.
#if defined(UNDER_ASAN) || defined(__SANITIZE_ADDRESS__)
enum { OWN_BLOCK_BYTES = 1, SHARES_OF_A_PAGE = 1 << 30 };
#else
enum { OWN_BLOCK_BYTES = 8 << 10, SHARES_OF_A_PAGE = 8 };
#endif
enum { FIRST_PAGE_BYTES = 8 << 10, ALIGNMENT = alignof(max_align_t) };

// From this size on, a block is a whole number of the system's large pages, less room for its header and malloc's.
enum { LARGE_PAGES = 2, LARGE_BLOCK_BYTES = LARGE_PAGES * SB_OS_LARGE_PAGE_BYTES - 64 };
// An arena's pages double up to this size, and then are large blocks: one fault for a large page costs less than those
// for a quarter of it in small ones.
enum { LAST_SMALL_PAGE_BYTES = 256 << 10 };

// Blocks form a circular list, so that a block can be relinked when realloc moves it.
typedef struct block {
    alignas(max_align_t) struct block *next;
    struct block *previous;
} block;

typedef struct deferral {
    struct deferral *next;
    void (*release)(void *object);
    void *object;
} deferral;

struct sb_arena {
    block blocks;
    char *free_at;
    size_t free_bytes, page_bytes;
    deferral *deferred;
    jmp_buf *guard;
    uint32_t fail_in; // counts down to 1 and stays there; 0 is never
    sb_arena *parent, *first_child, *next_sibling, *previous_sibling;
};

// ---- Failure

sb_outcome sb_try(sb_arena *arena, bool (*work)(void *context), void *context) {
    jmp_buf guard;
    jmp_buf *volatile outer = arena->guard;
    if (setjmp(guard)) {
        arena->guard = outer;
        return SB_OUT_OF_MEMORY;
    }
    arena->guard = &guard;
    bool done = work(context);
    arena->guard = outer;
    return done ? SB_DONE : SB_FAILED;
}

void sb_out_of_memory(sb_arena *arena) {
    for (; arena; arena = arena->parent)
        if (arena->guard)
            longjmp(*arena->guard, 1);
    abort(); // every entry to the library has a guard
}

void sb_arena_fail_at(sb_arena *root, uint32_t n) {
    root->fail_in = n;
}

static bool is_made_to_fail(sb_arena *arena) {
    while (arena->parent)
        arena = arena->parent;
    if (arena->fail_in == 1)
        return true;
    arena->fail_in -= arena->fail_in != 0;
    return false;
}

static void *ask_system(sb_arena *arena, void *old, size_t bytes) {
    return is_made_to_fail(arena) ? NULL : realloc(old, bytes);
}

// ---- The tree

static sb_arena *init(sb_arena *arena) {
    if (arena)
        *arena = (sb_arena){.blocks = {&arena->blocks, &arena->blocks}, .page_bytes = FIRST_PAGE_BYTES};
    return arena;
}

sb_arena *sb_arena_new(void) {
    return init(malloc(sizeof(sb_arena)));
}

sb_arena *sb_arena_child(sb_arena *parent) {
    sb_arena *child = init(ask_system(parent, NULL, sizeof *child));
    if (!child)
        sb_out_of_memory(parent);
    sb_arena_move(child, parent);
    return child;
}

void sb_arena_move(sb_arena *arena, sb_arena *parent) {
    if (arena->previous_sibling)
        arena->previous_sibling->next_sibling = arena->next_sibling;
    else if (arena->parent)
        arena->parent->first_child = arena->next_sibling;
    if (arena->next_sibling)
        arena->next_sibling->previous_sibling = arena->previous_sibling;

    arena->parent = parent;
    arena->previous_sibling = NULL;
    arena->next_sibling = parent ? parent->first_child : NULL;
    if (arena->next_sibling)
        arena->next_sibling->previous_sibling = arena;
    if (parent)
        parent->first_child = arena;
}

static void free_tree(sb_arena *arena) {
    for (sb_arena *child = arena->first_child, *next; child; child = next) {
        next = child->next_sibling;
        free_tree(child);
    }
    for (deferral *d = arena->deferred, *next; d; d = next) {
        next = d->next;
        d->release(d->object);
        free(d);
    }
    for (block *b = arena->blocks.next, *next; b != &arena->blocks; b = next) {
        next = b->next;
        free(b);
    }
    free(arena);
}

void sb_arena_free(sb_arena *arena) {
    if (!arena)
        return;
    sb_arena_move(arena, NULL);
    free_tree(arena);
}

void sb_defer(sb_arena *arena, void (*release)(void *object), void *object) {
    deferral *d = ask_system(arena, NULL, sizeof *d);
    if (!d) {
        release(object);
        sb_out_of_memory(arena);
    }
    *d = (deferral){arena->deferred, release, object};
    arena->deferred = d;
}

// ---- Allocation

static size_t total_bytes(sb_arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        sb_out_of_memory(arena);
    return SB_MAX(count * size, 1);
}

static void link_block(sb_arena *arena, block *b) {
    *b = (block){arena->blocks.next, &arena->blocks};
    b->next->previous = b->previous->next = b;
}

// Makes a block, or resizes the one that holds `old`.
static void *own_block(sb_arena *arena, void *old, size_t bytes) {
    bool is_large = bytes >= LARGE_BLOCK_BYTES && OWN_BLOCK_BYTES > 1;
    if (is_large)
        bytes += (LARGE_BLOCK_BYTES - bytes) % SB_OS_LARGE_PAGE_BYTES;
    block *b = ask_system(arena, old ? (block *)old - 1 : NULL, sizeof *b + bytes);
    if (!b)
        sb_out_of_memory(arena);
    if (is_large)
        sb_os_prefer_large_pages(b, sizeof *b + bytes);
    if (old)
        b->next->previous = b->previous->next = b;
    else
        link_block(arena, b);
    return b + 1;
}

// A page is never resized, so a large one can be aligned to the system's large pages.
static void *new_page(sb_arena *arena) {
    if (arena->page_bytes < LARGE_BLOCK_BYTES)
        return own_block(arena, NULL, arena->page_bytes);
    block *b = is_made_to_fail(arena) ? NULL : sb_os_large_pages(LARGE_PAGES);
    if (!b)
        sb_out_of_memory(arena);
    link_block(arena, b);
    return b + 1;
}

void *sb_alloc_raw(sb_arena *arena, size_t count, size_t size) {
    size_t bytes = total_bytes(arena, count, size);
    if (bytes >= OWN_BLOCK_BYTES && bytes >= arena->page_bytes / SHARES_OF_A_PAGE)
        return own_block(arena, NULL, bytes);
    bytes = (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->free_bytes) {
        arena->free_at = new_page(arena);
        arena->free_bytes = arena->page_bytes;
        arena->page_bytes = arena->page_bytes < LAST_SMALL_PAGE_BYTES ? arena->page_bytes * 2 : LARGE_BLOCK_BYTES;
    }
    arena->free_at += bytes;
    arena->free_bytes -= bytes;
    return arena->free_at - bytes;
}

void *sb_alloc(sb_arena *arena, size_t count, size_t size) {
    return memset(sb_alloc_raw(arena, count, size), 0, count * size);
}

void *sb_clone(sb_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = sb_alloc_raw(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void *sb_array_grow(sb_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t more, size_t size) {
    const uint64_t most = SB_NONE - 1;
    if (more > most - count)
        sb_out_of_memory(arena);
    uint64_t wanted = SB_MAX((uint64_t)count + more, SB_MAX((uint64_t)count * 2, 64 / size + 1));
    wanted = SB_MIN(wanted, most);
    size_t bytes = total_bytes(arena, (size_t)wanted, size);

    bool has_own_block = *capacity * size >= OWN_BLOCK_BYTES;
    void *grown =
        bytes < OWN_BLOCK_BYTES ? sb_alloc_raw(arena, bytes, 1) : own_block(arena, has_own_block ? items : NULL, bytes);
    if (!has_own_block && count)
        memcpy(grown, items, count * size);
    *capacity = (uint32_t)wanted;
    return grown;
}

void *sb_array_hand_over(sb_arena *arena, void *items, uint32_t count, uint32_t capacity, size_t size) {
    if (!capacity || count * size < OWN_BLOCK_BYTES)
        return sb_clone(arena, items, count, size);
    block *b = (block *)own_block(arena, items, count * size) - 1;
    b->next->previous = b->previous;
    b->previous->next = b->next;
    link_block(arena, b);
    return b + 1;
}
