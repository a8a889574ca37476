// The POOL chunk of a Remastered .hod. It holds the bulk data that a classic file has inside its other chunks, which
// take theirs from it in file order.
#pragma once

#include "base/bytes.h"

typedef struct sb_hod_pool {
    sb_reader texels, vertices, indices;
} sb_hod_pool;

// `in` is the chunk's payload. Returns false if it is damaged; each stream then has what comes before its damage.
bool sb_hod_unpack_pool(sb_arena *arena, sb_reader in, sb_hod_pool *pool);
