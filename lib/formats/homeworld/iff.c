#include "formats/homeworld/iff.h"

#include "base/encoding.h"

static uint32_t take_big_endian(sb_reader *in) {
    uint32_t value = 0;
    for (int i = 0; i < 4; i++)
        value = value << 8 | sb_take_u8(in);
    return value;
}

static void take_name(sb_reader *in, sb_iff_chunk *chunk) {
    for (int i = 0; i < 4; i++) {
        uint8_t c = sb_take_u8(in);
        chunk->name[i] = (char)(c >= ' ' && c <= '~' ? c : '?');
    }
}

bool sb_iff_next(sb_reader *in, sb_iff_chunk *chunk) {
    if (in->failed || sb_reader_left(in) < 8)
        return false;
    *chunk = (sb_iff_chunk){.offset = in->offset};
    take_name(in, chunk);
    size_t size = take_big_endian(in);
    chunk->overruns = size > sb_reader_left(in);
    chunk->in = *in;
    in->offset += SB_MIN(size, sb_reader_left(in));
    chunk->in.size = in->offset;

    bool has_version = sb_iff_is(chunk, "NRML");
    chunk->wrapped = has_version || sb_iff_is(chunk, "FORM");
    if (chunk->wrapped)
        take_name(&chunk->in, chunk);
    if (has_version)
        chunk->version = take_big_endian(&chunk->in);
    return true;
}

const char *sb_iff_text(sb_arena *arena, sb_reader *in) {
    uint32_t size = sb_take_u32(in);
    const char *text = (const char *)sb_take(in, size, 1), *nul = text ? memchr(text, 0, size) : NULL;
    return text ? sb_name_decode(arena, sb_str_between(text, nul ? nul : text + size), SB_DEFAULT_ENCODING) : "";
}
