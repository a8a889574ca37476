// Arenas: all memory lives in a tree of them, and freeing one frees everything below it.
//
// Allocation never returns NULL. When memory runs out, control goes straight back to the nearest sb_try() on that
// arena or an ancestor, whose caller frees the tree. So code holds nothing else across an allocation: it hands a
// library's objects to sb_defer(), and does not allocate here from inside a library's callback.
// A tree belongs to one thread at a time.
#pragma once

#include "base/core.h"

typedef struct sb_arena sb_arena;

// The root of a new tree, or NULL if memory is exhausted.
sb_arena *sb_arena_new(void);
// An arena that is freed with `parent`, or sooner: the place for a call's working memory.
SB_NEVER_NULL sb_arena *sb_arena_child(sb_arena *parent);
// Moves `arena` and all below it under `parent`, or makes it a root if that is NULL.
void sb_arena_move(sb_arena *arena, sb_arena *parent);
// Accepts NULL.
void sb_arena_free(sb_arena *arena);

typedef enum sb_outcome { SB_DONE, SB_FAILED, SB_OUT_OF_MEMORY } sb_outcome;

// Calls `work`, which returns false if it fails. Calls may nest.
sb_outcome sb_try(sb_arena *arena, bool (*work)(void *context), void *context);
// Jumps to sb_try() as a failed allocation does. Call it when a library reports that it is out of memory.
_Noreturn void sb_out_of_memory(sb_arena *arena);
// For tests: makes the tree's n-th call of malloc, counting from 1, and all later ones fail.
void sb_arena_fail_at(sb_arena *root, uint32_t n);

// Calls `release` when the arena is freed, in reverse order of registration. If memory runs out here, calls it at once.
void sb_defer(sb_arena *arena, void (*release)(void *object), void *object);

// Zeroed memory for `count` items, aligned for any type.
SB_NEVER_NULL void *sb_alloc(sb_arena *arena, size_t count, size_t size);
// The same, with undefined contents.
SB_NEVER_NULL void *sb_alloc_raw(sb_arena *arena, size_t count, size_t size);
SB_NEVER_NULL void *sb_clone(sb_arena *arena, const void *items, size_t count, size_t size);
#define SB_NEW(arena, type, count) ((type *)sb_alloc(arena, count, sizeof(type)))

// ---- Growing an SB_ARRAY
//
// These take a pointer to the array, and evaluate it more than once. Growth moves the items. An array whose capacity
// is 0 may borrow its items from anywhere; it is copied when it first grows. One with a capacity must always be grown
// in the same arena, and through only one copy of its header.

SB_NEVER_NULL void *sb_array_grow(sb_arena *arena, void *items, uint32_t count, uint32_t *capacity, size_t more,
                                  size_t size);

// Makes room for `more` items after the last.
#define SB_RESERVE(arena, array, more)                                                                                 \
    ((array)->at && (size_t)(array)->count + (more) <= (array)->capacity                                               \
         ? (void)0                                                                                                     \
         : (void)((array)->at = sb_array_grow(arena, (array)->at, (array)->count, &(array)->capacity, more,            \
                                              sizeof *(array)->at)))

// Appends an item and yields its index. The item's expression must not itself grow the array.
#define SB_PUSH(arena, array, ...)                                                                                     \
    (SB_RESERVE(arena, array, 1), (array)->at[(array)->count] = (__VA_ARGS__), (array)->count++)

// Appends `more` items with undefined contents, and yields a pointer to the first.
#define SB_EXTEND(arena, array, more)                                                                                  \
    (SB_RESERVE(arena, array, more), (array)->count += (uint32_t)(more), (array)->at + (array)->count - (more))

// Copies the array's items into `arena`, so that the array owns them.
#define SB_UNSHARE(arena, array)                                                                                       \
    ((array)->at = sb_clone(arena, (array)->at, (array)->count, sizeof *(array)->at), (void)((array)->capacity = 0))

SB_NEVER_NULL void *sb_array_hand_over(sb_arena *arena, void *items, uint32_t count, uint32_t capacity, size_t size);

// The same for an array that has grown in another arena, which loses it. A large array is moved and not copied.
#define SB_HAND_OVER(arena, array)                                                                                     \
    ((array)->at = sb_array_hand_over(arena, (array)->at, (array)->count, (array)->capacity, sizeof *(array)->at),     \
     (void)((array)->capacity = 0))

#define SB_LAST(array) ((array).at[(array).count - 1])

// Loops over each item of an array, by pointer:  SB_EACH(const sb_node, node, asset->nodes) ...
// NOLINTNEXTLINE(bugprone-macro-parentheses): a type and a declarator cannot be put in parentheses
#define SB_EACH(type, item, array) for (type *item = (array).at; item && item < (array).at + (array).count; item++)
