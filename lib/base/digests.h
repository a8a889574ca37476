// Comparing, combining and printing the digests that stand for the content of files.
#pragma once

#include "base/hash.h"
#include "base/str.h"

static inline bool sb_digest_equal(sb_digest a, sb_digest b) {
    return a.low == b.low && a.high == b.high;
}

static inline sb_digest sb_digest_of_bytes(sb_bytes bytes) {
    return sb_digest_of(bytes.at ? bytes.at : (const uint8_t *)"", bytes.count);
}

// Combines two digests into one. Their order matters.
sb_digest sb_digest_join(sb_digest a, sb_digest b);
sb_digest sb_digest_add_text(sb_digest digest, const char *text);
// A digest as text, as xxh128sum prints it.
SB_NEVER_NULL const char *sb_digest_text(sb_arena *arena, sb_digest digest);
