// Writing PNG, for speed first: a palette where the colours allow one, else one cheap filter, and libdeflate.
// libspng's encoder can only use zlib, which is slower and packs worse: see docs/systems.md.
#include "image/image.h"

#include <libdeflate.h>

#define DEFLATE_LEVEL 2
#define SLOT_BITS 10

enum { GREY = 0, COLOR = 2, INDEXED = 3, WITH_ALPHA = 4 };
enum { FILTER_NONE = 0, FILTER_UP = 2 };

typedef struct palette {
    sb_rgba colors[256];
    uint32_t count;
    uint16_t slots[1 << SLOT_BITS]; // a hash table of indices plus one
} palette;

// Adds the colour if it is new. Returns SB_NONE if there is no room for it.
static uint32_t index_of(palette *p, sb_rgba color) {
    uint32_t slot = sb_texel_bits(&color) * 0x9e3779b1U >> (32 - SLOT_BITS);
    for (; p->slots[slot]; slot = (slot + 1) % SB_COUNT(p->slots))
        if (sb_texel_bits(&p->colors[p->slots[slot] - 1]) == sb_texel_bits(&color))
            return p->slots[slot] - 1U;
    if (p->count == SB_COUNT(p->colors))
        return SB_NONE;
    p->colors[p->count++] = color;
    p->slots[slot] = (uint16_t)p->count;
    return p->count - 1;
}

// Returns false if the picture has too many colours.
static bool put_indexed_rows(sb_writer *out, const sb_picture *picture, palette *p) {
    const sb_rgba *texel = picture->texels;
    for (uint32_t y = 0; y < picture->height; y++) {
        sb_put_u8(out, FILTER_NONE);
        uint8_t *row = SB_EXTEND(out->arena, &out->bytes, picture->width);
        for (uint32_t x = 0, index = 0; x < picture->width; x++, texel++) {
            if (!x || sb_texel_bits(texel) != sb_texel_bits(texel - 1))
                index = index_of(p, *texel);
            if (index == SB_NONE)
                return false;
            row[x] = (uint8_t)index;
        }
    }
    return true;
}

// Never grey with alpha, of which MaSzyna drops the alpha.
static uint8_t color_type_of(const sb_picture *picture) {
    if (sb_picture_alpha(picture) != SB_ALPHA_OPAQUE)
        return COLOR | WITH_ALPHA;
    for (const sb_rgba *texel = picture->texels, *end = texel + sb_picture_area(picture); texel < end; texel++)
        if (texel->r != texel->g || texel->g != texel->b)
            return COLOR;
    return GREY;
}

static void subtract(uint8_t *to, const uint8_t *row, const uint8_t *above, size_t size) {
#pragma omp simd
    for (size_t i = 0; i < size; i++)
        to[i] = (uint8_t)(row[i] - above[i]);
}

static void put_filtered_rows(sb_writer *out, const sb_picture *picture, uint8_t type) {
    size_t width = picture->width, channels = type & WITH_ALPHA ? 4 : type & COLOR ? 3 : 1;
    SB_RESERVE(out->arena, &out->bytes, (width * channels + 1) * picture->height + width * sizeof(sb_rgba));
    const sb_rgba *above = SB_NEW(out->arena, sb_rgba, width), *row = picture->texels;
    for (uint32_t y = 0; y < picture->height; y++, above = row, row += width) {
        sb_put_u8(out, FILTER_UP);
        uint8_t *to = SB_EXTEND(out->arena, &out->bytes, width * sizeof(sb_rgba));
        subtract(to, (const uint8_t *)row, (const uint8_t *)above, width * sizeof(sb_rgba));
        for (size_t x = 1; channels < sizeof(sb_rgba) && x < width; x++) // each overwrites what the last need not keep
            memmove(to + x * channels, to + x * sizeof(sb_rgba), sizeof(sb_rgba));
        out->bytes.count -= (uint32_t)(width * (sizeof(sb_rgba) - channels));
    }
}

static sb_bytes deflate_rows(sb_arena *arena, sb_bytes rows) {
    size_t room = libdeflate_zlib_compress_bound(NULL, rows.count);
    uint8_t *packed = sb_alloc_raw(arena, room, 1);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!compressor)
        sb_out_of_memory(arena);
    size_t size = libdeflate_zlib_compress(compressor, rows.at, rows.count, packed, room);
    libdeflate_free_compressor(compressor);
    return sb_bytes_of(packed, size);
}

static void put_big_u32(sb_writer *out, uint32_t value) {
    for (int shift = 24; shift >= 0; shift -= 8)
        sb_put_u8(out, (uint8_t)(value >> shift));
}

static void put_chunk(sb_writer *out, const char *type, sb_bytes body) {
    put_big_u32(out, body.count);
    size_t start = out->bytes.count;
    sb_put(out, type, 4);
    sb_put(out, body.at, body.count);
    put_big_u32(out, libdeflate_crc32(0, out->bytes.at + start, out->bytes.count - start));
}

static void put_header(sb_writer *out, sb_arena *scratch, const sb_picture *picture, uint8_t type) {
    sb_writer header = {.arena = scratch};
    put_big_u32(&header, picture->width);
    put_big_u32(&header, picture->height);
    sb_put(&header, (uint8_t[]){8, type, 0, 0, 0}, 5);
    sb_put_text(out, "\x89PNG\r\n\x1a\n");
    put_chunk(out, "IHDR", header.bytes);
}

static void put_palette(sb_writer *out, const palette *p) {
    uint8_t colors[256][3], alphas[256];
    size_t alpha_count = 0;
    for (size_t i = 0; i < p->count; i++) {
        memcpy(colors[i], &p->colors[i], 3);
        alphas[i] = p->colors[i].a;
        if (alphas[i] != 255)
            alpha_count = i + 1;
    }
    put_chunk(out, "PLTE", sb_bytes_of(colors, p->count * sizeof colors[0]));
    if (alpha_count)
        put_chunk(out, "tRNS", sb_bytes_of(alphas, alpha_count));
}

static sb_bytes encode(sb_arena *arena, const sb_picture *picture, bool may_index) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_writer rows = {.arena = scratch};
    palette colors = {0};
    uint8_t type = color_type_of(picture);
    if (may_index && type != GREY && put_indexed_rows(&rows, picture, &colors)) {
        type = INDEXED;
    } else {
        rows.bytes.count = 0;
        put_filtered_rows(&rows, picture, type);
    }
    sb_bytes packed = deflate_rows(scratch, rows.bytes);

    sb_writer out = {.arena = arena};
    SB_RESERVE(arena, &out.bytes, packed.count + colors.count * sizeof(sb_rgba) + 96);
    put_header(&out, scratch, picture, type);
    if (type == INDEXED)
        put_palette(&out, &colors);
    put_chunk(&out, "IDAT", packed);
    put_chunk(&out, "IEND", (sb_bytes){0});
    sb_arena_free(scratch);
    return out.bytes;
}

sb_bytes sb_png_encode(sb_arena *arena, const sb_picture *picture) {
    return encode(arena, picture, true);
}

sb_bytes sb_png_encode_unindexed(sb_arena *arena, const sb_picture *picture) {
    return encode(arena, picture, false);
}
