// The cache: a folder of files named by digests, which any number of threads, builds and machines may share. Every
// entry is verified when it is read, and a damaged one is removed, so damage only costs a rebuild.
#pragma once

#include "base/memo.h"
#include "pipeline/job_result.h"

typedef struct sb_cache {
    sb_memo memo;
    const char *folder; // NULL for a cache that keeps nothing
    sb_digest tool;     // the tools' digest, which is part of every key
} sb_cache;

sb_cache sb_cache_at(const char *folder, sb_digest tool);

// These store bytes under their own digest. Putting returns false with the reason in `diags`.
bool sb_cache_get(const sb_cache *cache, sb_arena *arena, sb_digest digest, sb_bytes *bytes);
bool sb_cache_put(const sb_cache *cache, sb_arena *arena, sb_digest digest, sb_bytes bytes, sb_diags *diags);

// A key has a result for each recent state of the job's files. This finds one whose dependencies are unchanged.
bool sb_cache_find_result(const sb_cache *cache, sb_arena *arena, sb_digest key, sb_tree *tree, sb_bytes *result);
bool sb_cache_add_result(const sb_cache *cache, sb_arena *arena, sb_digest key, sb_bytes result, sb_diags *diags);

// Removes the entries that were used longest ago, until at most `most_bytes` are left. Returns the bytes freed.
uint64_t sb_cache_prune(sb_arena *arena, const char *folder, uint64_t most_bytes);
