// The container of .mad and .hod files. Sizes and versions are big-endian; what is inside a chunk is little-endian.
#pragma once

#include "base/bytes.h"

typedef struct sb_iff_chunk {
    char name[5];     // for a FORM or NRML chunk, the name inside it
    bool wrapped;     // it is a FORM or NRML chunk
    bool overruns;    // its size runs past the end; `in` has the bytes that are left
    uint32_t version; // of an NRML chunk
    size_t offset;    // of its header
    sb_reader in;     // its payload, with offsets from the start of the file
} sb_iff_chunk;

// Takes the next chunk off `in`. Returns false if there is not a header left.
bool sb_iff_next(sb_reader *in, sb_iff_chunk *chunk);

static inline bool sb_iff_is(const sb_iff_chunk *chunk, const char *name) {
    return strcmp(chunk->name, name) == 0;
}

// Reads a length and then that many bytes, which old tools wrote in the Western code page. The result is UTF-8.
SB_NEVER_NULL const char *sb_iff_text(sb_arena *arena, sb_reader *in);
