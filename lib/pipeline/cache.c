#include "pipeline/cache.h"

#include "base/os/building.h"
#include "base/outputs.h"
#include "base/path.h"

#include <stdlib.h>

enum { RESULTS_PER_KEY = 8, FOLDER_DIGITS = 2, NAME_DIGITS = 30 };

static const char *path_of(const sb_cache *cache, sb_arena *arena, sb_digest digest) {
    const char *hex = sb_digest_text(arena, digest);
    return sb_sprintf(arena, "%s/%.*s/%s", cache->folder, FOLDER_DIGITS, hex, hex + FOLDER_DIGITS);
}

static bool touch_or_remove(const char *path, bool is_intact) {
    if (is_intact)
        sb_os_touch(path);
    else
        sb_os_remove(path);
    return is_intact;
}

// ---- By content

bool sb_cache_get(const sb_cache *cache, sb_arena *arena, sb_digest digest, sb_bytes *bytes) {
    const char *path = cache->folder ? path_of(cache, arena, digest) : NULL;
    return path && !sb_os_read(arena, path, bytes) &&
           touch_or_remove(path, sb_digest_equal(sb_digest_of_bytes(*bytes), digest));
}

bool sb_cache_put(const sb_cache *cache, sb_arena *arena, sb_digest digest, sb_bytes bytes, sb_diags *diags) {
    if (!cache->folder)
        return true;
    const char *path = path_of(cache, arena, digest);
    sb_file_info info = sb_os_stat(path);
    if (info.kind == SB_FILE_PLAIN && info.size == bytes.count)
        return touch_or_remove(path, true);
    return sb_write_file(arena, path, bytes, diags);
}

// ---- By key: a checksum, which covers the key too, and then the value

static bool get_keyed(const sb_cache *cache, sb_arena *arena, sb_digest key, sb_reader *value) {
    sb_bytes bytes;
    key = sb_digest_join(cache->tool, key);
    const char *path = cache->folder ? path_of(cache, arena, key) : NULL;
    if (!path || sb_os_read(arena, path, &bytes))
        return false;
    *value = sb_reader_of(bytes);
    sb_digest checksum = sb_take_digest(value);
    sb_digest content = sb_digest_of(value->data + value->offset, sb_reader_left(value));
    return touch_or_remove(path, sb_digest_equal(checksum, sb_digest_join(key, content)));
}

static bool put_keyed(const sb_cache *cache, sb_arena *arena, sb_digest key, sb_bytes value, sb_diags *diags) {
    sb_writer out = {.arena = arena};
    key = sb_digest_join(cache->tool, key);
    sb_put_digest(&out, sb_digest_join(key, sb_digest_of_bytes(value)));
    sb_put_str(&out, sb_str_of_bytes(value));
    return !cache->folder || sb_write_file(arena, path_of(cache, arena, key), out.bytes, diags);
}

bool sb_cache_find_result(const sb_cache *cache, sb_arena *arena, sb_digest key, sb_tree *tree, sb_bytes *result) {
    sb_reader in;
    if (!get_keyed(cache, arena, key, &in))
        return false;
    for (sb_job_result candidate; sb_reader_left(&in) && !in.failed;)
        if (sb_job_result_read(arena, *result = sb_take_sized(&in), &candidate) &&
            !sb_first_changed_dependency(&candidate, tree))
            return true;
    return false;
}

// Of two builds that add to one key at once, one may lose its result.
bool sb_cache_add_result(const sb_cache *cache, sb_arena *arena, sb_digest key, sb_bytes result, sb_diags *diags) {
    sb_writer out = {.arena = arena};
    sb_put_sized(&out, result);
    sb_reader in;
    bool has_earlier = get_keyed(cache, arena, key, &in);
    for (int count = 1; has_earlier && count < RESULTS_PER_KEY && sb_reader_left(&in); count++) {
        sb_bytes earlier = sb_take_sized(&in);
        if (!sb_str_equal(sb_str_of_bytes(earlier), sb_str_of_bytes(result)))
            sb_put_sized(&out, earlier);
    }
    return put_keyed(cache, arena, key, out.bytes, diags);
}

// ---- As a memo, whose bytes are stored by content: an encoded texture and its chunk in a package are one file

static bool memo_get(const sb_memo *memo, sb_arena *arena, sb_digest key, sb_memo_value *value) {
    const sb_cache *cache = (const sb_cache *)memo;
    sb_reader in;
    if (!get_keyed(cache, arena, key, &in))
        return false;
    value->note = sb_take_u64(&in);
    return sb_cache_get(cache, arena, sb_take_digest(&in), &value->bytes);
}

static void memo_put(const sb_memo *memo, sb_arena *arena, sb_digest key, sb_memo_value value) {
    const sb_cache *cache = (const sb_cache *)memo;
    sb_digest digest = sb_digest_of_bytes(value.bytes);
    sb_writer out = {.arena = arena};
    sb_put_u64(&out, value.note);
    sb_put_digest(&out, digest);
    if (sb_cache_put(cache, arena, digest, value.bytes, NULL))
        put_keyed(cache, arena, key, out.bytes, NULL);
}

sb_cache sb_cache_at(const char *folder, sb_digest tool) {
    return (sb_cache){{memo_get, memo_put}, folder, tool};
}

// ---- Pruning

typedef struct entry {
    const char *path;
    uint64_t size;
    int64_t used_ns;
} entry;

static int newest_first(const void *a, const void *b) {
    int64_t x = ((const entry *)a)->used_ns, y = ((const entry *)b)->used_ns;
    return (x < y) - (x > y);
}

// A cache entry has a name of hexadecimal digits; so has one that a killed build left half-written.
static bool is_ours(const char *name, size_t digits) {
    return strspn(name, "0123456789abcdef") == digits &&
           (!name[digits] || sb_str_ends_nocase(sb_str_of(name), ".part"));
}

uint64_t sb_cache_prune(sb_arena *arena, const char *folder, uint64_t most_bytes) {
    sb_arena *scratch = sb_arena_child(arena);
    SB_ARRAY(entry) entries = {0};
    sb_names folders, names;
    sb_os_list(scratch, folder, &folders);
    for (uint32_t f = 0; f < folders.count; f++) {
        const char *inner = sb_path_join(scratch, folder, folders.at[f]);
        if (!is_ours(folders.at[f], FOLDER_DIGITS) || sb_os_is_link(inner) || sb_os_list(scratch, inner, &names))
            continue;
        for (uint32_t i = 0; i < names.count; i++) {
            const char *path = sb_path_join(scratch, inner, names.at[i]);
            sb_file_info info = sb_os_stat(path);
            if (is_ours(names.at[i], NAME_DIGITS) && info.kind == SB_FILE_PLAIN)
                SB_PUSH(scratch, &entries, (entry){path, info.size, info.modified_ns});
        }
    }
    if (entries.count)
        qsort(entries.at, entries.count, sizeof *entries.at, newest_first);
    uint64_t total = 0, freed = 0;
    SB_EACH (const entry, e, entries)
        if (((total += e->size) > most_bytes || !most_bytes) && !sb_os_remove(e->path))
            freed += e->size;
    sb_arena_free(scratch);
    return freed;
}
