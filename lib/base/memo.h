// Remembers the results of slow, repeatable steps, such as encoding a texture. A build backs it with its cache.
#pragma once

#include "base/arena.h"
#include "base/hash.h"

typedef struct sb_memo_value {
    sb_bytes bytes;
    uint64_t note; // whatever else the step needs to remember
} sb_memo_value;

// A key is the digest of all that the result depends on. Any number of threads may call both at once, and a memo may
// forget. To carry state, put this first in a larger struct.
typedef struct sb_memo {
    bool (*get)(const struct sb_memo *memo, sb_arena *arena, sb_digest key, sb_memo_value *value);
    void (*put)(const struct sb_memo *memo, sb_arena *arena, sb_digest key, sb_memo_value value);
} sb_memo;
