// A hash table from bytes to an index. It cannot be iterated, so hash order never reaches an output.
#pragma once

#include "base/str.h"

// Start from {.arena = arena}. Keys are copied. Once it holds one, it must be used through only one copy.
typedef struct sb_map {
    sb_arena *arena;
    bool ignore_case; // of ASCII letters
    struct sb_map_entry *entries;
    struct sb_map_bucket *buckets;
    uint32_t count, capacity, bucket_count;
} sb_map;

// The bytes of a value as a key. It must have no padding.
#define SB_KEY(value) ((sb_str){(const char *)&(value), sizeof(value)})

// Returns SB_NONE if the key is absent.
uint32_t sb_map_get(const sb_map *map, sb_str key);
// The key's value, which is SB_NONE if the key is new. The pointer is valid until the next key is added.
SB_NEVER_NULL uint32_t *sb_map_slot(sb_map *map, sb_str key);
void sb_map_put(sb_map *map, sb_str key, uint32_t value);

// `name` if it is not yet in `taken`, or else the first free one of `name_2`, `name_3`... Adds the result to `taken`.
SB_NEVER_NULL const char *sb_unique_name(sb_arena *arena, sb_map *taken, const char *name);
