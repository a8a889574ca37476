// Each stream is LZ77. A 32-bit word has a flag for each of the next 31 items, lowest first: a 0 for a literal byte,
// and a 1 for a match. Its top bit marks the end of the flags, but one editor leaves that out.
#include "formats/homeworld/hod_pool.h"

enum { SHORTEST_MATCH = 3, MOST_GROWTH = 65 }; // 4 bytes stand for at most 258

// A match is a little-endian number. From its lowest bit it has a tag, a length, and a distance in the bits left.
typedef struct match_layout {
    uint8_t bytes, tag_bits, length_bits;
} match_layout;

// By a match's lowest three bits.
static const match_layout layouts[8] = {{1, 2, 0}, {2, 2, 0}, {2, 2, 4}, {3, 3, 5},
                                        {1, 2, 0}, {2, 2, 0}, {2, 2, 4}, {4, 3, 8}};

typedef struct unpacker {
    const uint8_t *in, *in_end;
    uint8_t *start, *out, *out_end;
} unpacker;

static bool take_number(unpacker *u, size_t bytes, uint32_t *number) {
    if ((size_t)(u->in_end - u->in) < bytes)
        return false;
    *number = 0;
    for (size_t i = 0; i < bytes; i++)
        *number |= (uint32_t)*u->in++ << 8 * i;
    return true;
}

static bool copy_match(unpacker *u) {
    match_layout layout = layouts[*u->in & 7];
    uint32_t match;
    if (!take_number(u, layout.bytes, &match))
        return false;
    size_t length = SHORTEST_MATCH + (match >> layout.tag_bits & ((1U << layout.length_bits) - 1));
    size_t distance = match >> (layout.tag_bits + layout.length_bits);
    if (!distance || distance > (size_t)(u->out - u->start))
        return false;
    uint8_t *to = u->out;
    u->out += SB_MIN(length, (size_t)(u->out_end - to));
    for (const uint8_t *from = to - distance, *end = u->out; to < end;) // the two may overlap
        *to++ = *from++;
    return true;
}

static bool take_flags(unpacker *u, uint32_t *flags) {
    bool taken = take_number(u, 4, flags);
    *flags |= 1U << 31;
    return taken;
}

static void unpack(unpacker *u) {
    for (uint32_t flags = 1; u->out < u->out_end; flags >>= 1) {
        if ((flags == 1 && !take_flags(u, &flags)) || u->in == u->in_end)
            return;
        if (!(flags & 1))
            *u->out++ = *u->in++;
        else if (!copy_match(u))
            return;
    }
}

// A stream that packing would not shorten is stored as it is.
static bool take_stream(sb_arena *arena, sb_reader *in, sb_reader *stream) {
    size_t packed_size = sb_take_u32(in), size = sb_take_u32(in), present = SB_MIN(packed_size, sb_reader_left(in));
    const uint8_t *packed = sb_take(in, present, 1);
    *stream = sb_reader_of(sb_bytes_of(packed, packed ? SB_MIN(present, SB_LIMIT_FILE_BYTES) : 0));
    if (packed && packed_size != size) {
        size_t room = (size_t)SB_MIN(SB_MIN(size, SB_LIMIT_FILE_BYTES), (uint64_t)present * MOST_GROWTH);
        uint8_t *out = sb_alloc_raw(arena, room, 1);
        unpacker u = {.in = packed, .in_end = packed + present, .start = out, .out = out, .out_end = out + room};
        unpack(&u);
        *stream = sb_reader_of(sb_bytes_of(out, (size_t)(u.out - out)));
    }
    return !in->failed && stream->size == size;
}

bool sb_hod_unpack_pool(sb_arena *arena, sb_reader in, sb_hod_pool *pool) {
    sb_take_u32(&in); // its version
    bool texels = take_stream(arena, &in, &pool->texels), vertices = take_stream(arena, &in, &pool->vertices);
    return take_stream(arena, &in, &pool->indices) && texels && vertices;
}
