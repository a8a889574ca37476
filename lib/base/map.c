#include "base/map.h"

#include "base/hash.h"

typedef struct sb_map_entry {
    sb_str key; // `at` is NULL in a free entry
    uint32_t hash, value;
} entry;

static uint32_t hash_key(const sb_map *map, sb_str key) {
    if (!map->ignore_case)
        return (uint32_t)sb_hash(key.at, key.size);
    uint64_t hash = 0xCBF29CE484222325U; // FNV-1a, which lets us fold case byte by byte
    for (size_t i = 0; i < key.size; i++)
        hash = (hash ^ (uint8_t)sb_lower(key.at[i])) * 0x100000001B3U;
    return (uint32_t)(hash ^ (hash >> 32));
}

// The key's entry, or the free one where it belongs.
static entry *probe(const sb_map *map, sb_str key, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        entry *e = &map->entries[i & (map->capacity - 1)];
        if (!e->key.at || (e->hash == hash && (map->ignore_case ? sb_str_equal_nocase : sb_str_equal)(e->key, key)))
            return e;
    }
}

static void grow(sb_map *map) {
    if (map->capacity > UINT32_MAX / 2)
        sb_out_of_memory(map->arena);
    sb_map old = *map;
    uint32_t capacity = SB_MAX(old.capacity * 2, 16);
    map->entries = SB_NEW(map->arena, entry, capacity);
    map->capacity = capacity;
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key.at)
            *probe(map, old.entries[i].key, old.entries[i].hash) = old.entries[i];
}

uint32_t sb_map_get(const sb_map *map, sb_str key) {
    if (!map->count)
        return SB_NONE;
    const entry *e = probe(map, key, hash_key(map, key));
    return e->key.at ? e->value : SB_NONE;
}

uint32_t *sb_map_slot(sb_map *map, sb_str key) {
    uint32_t hash = hash_key(map, key);
    entry *e = map->count ? probe(map, key, hash) : NULL;
    if (e && e->key.at)
        return &e->value;
    if (map->count >= map->capacity / 4 * 3)
        grow(map);
    e = probe(map, key, hash);
    *e = (entry){{sb_clone(map->arena, key.at, key.size, 1), key.size}, hash, SB_NONE};
    map->count++;
    return &e->value;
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
