#include "base/map.h"

#include "base/hash.h"

typedef struct sb_map_entry {
    sb_str key;
    uint32_t hash, value;
} entry;

// A bucket repeats its entry's hash, so that a search passes over others without reading them.
typedef struct sb_map_bucket {
    uint32_t hash, entry; // `entry` is SB_NONE in a free one
} bucket;

static uint32_t hash_key(const sb_map *map, sb_str key) {
    if (!map->ignore_case)
        return (uint32_t)sb_hash(key.at, key.size);
    uint64_t hash = 0xCBF29CE484222325U; // FNV-1a, which lets us fold case byte by byte
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ (uint8_t)sb_lower(key.at[i])) * 0x100000001B3U;
    return (uint32_t)(hash ^ (hash >> 32));
}

static bool holds(const sb_map *map, const bucket *b, sb_str key, uint32_t hash) {
    return b->hash == hash && (map->ignore_case ? sb_str_equal_nocase : sb_str_equal)(map->entries[b->entry].key, key);
}

// The key's bucket, or the free one where it belongs.
static bucket *probe(const sb_map *map, sb_str key, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        bucket *b = &map->buckets[i & (map->bucket_count - 1)];
        if (b->entry == SB_NONE || holds(map, b, key, hash))
            return b;
    }
}

// The buckets are made anew from the entries, so both arrays can grow where they are, and leave no old copies behind.
static void grow(sb_map *map) {
    size_t more = SB_MAX(map->bucket_count, 16);
    map->buckets = sb_array_grow(map->arena, map->buckets, map->bucket_count, &map->bucket_count, more, sizeof(bucket));
    memset(map->buckets, 0xFF, map->bucket_count * sizeof(bucket));
    for (uint32_t i = 0; i < map->count; i++)
        *probe(map, map->entries[i].key, map->entries[i].hash) = (bucket){map->entries[i].hash, i};
}

uint32_t sb_map_get(const sb_map *map, sb_str key) {
    uint32_t found = map->count ? probe(map, key, hash_key(map, key))->entry : SB_NONE;
    return found == SB_NONE ? SB_NONE : map->entries[found].value;
}

uint32_t *sb_map_slot(sb_map *map, sb_str key) {
    uint32_t hash = hash_key(map, key);
    const bucket *known = map->count ? probe(map, key, hash) : NULL;
    if (known && known->entry != SB_NONE)
        return &map->entries[known->entry].value;
    if (map->count >= map->bucket_count / 4 * 3)
        grow(map);
    if (map->count == map->capacity)
        map->entries = sb_array_grow(map->arena, map->entries, map->count, &map->capacity, 1, sizeof(entry));
    map->entries[map->count] = (entry){{sb_clone(map->arena, key.at, key.size, 1), key.size}, hash, SB_NONE};
    *probe(map, key, hash) = (bucket){hash, map->count};
    return &map->entries[map->count++].value;
}

void sb_map_put(sb_map *map, sb_str key, uint32_t value) {
    *sb_map_slot(map, key) = value;
}

// A name's value in `taken` is the last suffix tried for it, so that many equal names take linear time.
const char *sb_unique_name(sb_arena *arena, sb_map *taken, const char *name) {
    uint32_t suffix = sb_map_get(taken, sb_str_of(name));
    const char *unique = name;
    if (suffix != SB_NONE) {
        do
            unique = sb_sprintf(arena, "%s_%u", name, ++suffix);
        while (sb_map_get(taken, sb_str_of(unique)) != SB_NONE);
        sb_map_put(taken, sb_str_of(name), suffix);
    }
    sb_map_put(taken, sb_str_of(unique), 1);
    return unique;
}
