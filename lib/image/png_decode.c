// PNG, through libspng. It sees only the chunks that make texels, so a fault in any other cannot spoil the image.
#include "image/decoder.h"

#include <spng.h>

#define SIGNATURE_SIZE 8

typedef struct chunk {
    sb_bytes type;
    sb_bytes body; // as much of it as the file has
} chunk;

static uint32_t take_big_u32(sb_reader *in) {
    const uint8_t *at = sb_take(in, 1, 4);
    return at ? (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3] : 0;
}

static sb_reader chunks_of(sb_bytes data) {
    sb_reader in = sb_reader_of(data);
    sb_seek(&in, SIGNATURE_SIZE);
    return in;
}

static bool next_chunk(sb_reader *in, chunk *next) {
    size_t size = take_big_u32(in);
    next->type = sb_bytes_of(sb_take(in, 1, 4), 4);
    if (in->failed)
        return false;
    size = SB_MIN(size, sb_reader_left(in));
    next->body = sb_bytes_of(sb_take(in, size, 1), size);
    sb_take_u32(in); // the checksum, which viewers forgive too
    return !sb_image_has_mark(next->type, 0, "IEND");
}

static bool is(chunk c, const char *type) {
    return sb_image_has_mark(c.type, 0, type);
}

static bool claims(sb_bytes data) {
    return sb_image_has_mark(data, 0, "\x89PNG\r\n\x1a\n");
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    sb_reader in = chunks_of(data);
    chunk c;
    if (!next_chunk(&in, &c) || in.failed)
        return SB_IMAGE_CUT_SHORT;
    if (!is(c, "IHDR") || c.body.count != 13)
        return SB_IMAGE_BAD_HEADER;
    sb_reader header = sb_reader_of(c.body);
    info->width = take_big_u32(&header);
    info->height = take_big_u32(&header);
    uint8_t color_type = c.body.at[9];
    info->may_have_alpha =
        color_type == SPNG_COLOR_TYPE_GRAYSCALE_ALPHA || color_type == SPNG_COLOR_TYPE_TRUECOLOR_ALPHA;
    while (next_chunk(&in, &c)) {
        if (is(c, "IDAT"))
            return NULL;
        info->may_have_alpha |= is(c, "tRNS");
    }
    return SB_IMAGE_CUT_SHORT;
}

static void put_chunk(sb_writer *out, chunk c) {
    for (int shift = 24; shift >= 0; shift -= 8)
        sb_put_u8(out, (uint8_t)(c.body.count >> shift));
    sb_put(out, c.type.at, 4);
    sb_put(out, c.body.at, c.body.count);
    sb_put_u32(out, 0);
}

// A well-formed file of the chunks that matter. Notes the palette on the way.
static sb_bytes tidy(sb_decoding *job) {
    sb_writer out = {.arena = job->scratch};
    SB_RESERVE(out.arena, &out.bytes, (size_t)job->data.count + 16);
    sb_put(&out, job->data.at, SIGNATURE_SIZE);
    sb_reader in = chunks_of(job->data);
    bool indexed = false;
    for (chunk c; next_chunk(&in, &c);) {
        if (is(c, "IHDR") && out.bytes.count == SIGNATURE_SIZE) {
            indexed = c.body.at[9] == SPNG_COLOR_TYPE_INDEXED;
        } else if (is(c, "PLTE") && indexed) {
            job->palette_size = SB_MIN(c.body.count / 3, 256);
            sb_packing rgb = {3, 0xff, 0xff00, 0xff0000, 0};
            sb_texels_unpack(&rgb, c.body.at, job->palette, job->palette_size);
            c.body.count = job->palette_size * 3;
        } else if (is(c, "tRNS")) {
            c.body.count = indexed ? SB_MIN(c.body.count, job->palette_size) : c.body.count;
        } else if (!is(c, "IDAT")) {
            continue;
        }
        if (c.body.count)
            put_chunk(&out, c);
    }
    put_chunk(&out, (chunk){.type = sb_bytes_of("IEND", 4)});
    return out.bytes;
}

static void release(void *png) {
    spng_ctx_free(png);
}

static const char *decode(sb_decoding *job) {
    sb_bytes file = tidy(job);
    spng_ctx *png = spng_ctx_new(SPNG_CTX_IGNORE_ADLER32);
    if (!png)
        sb_out_of_memory(job->scratch);
    sb_defer(job->scratch, release, png);
    spng_set_crc_action(png, SPNG_CRC_USE, SPNG_CRC_USE);
    spng_set_png_buffer(png, file.at, file.count);

    int status = spng_decode_image(png, NULL, 0, SPNG_FMT_RGBA8, SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE);
    bool any = false;
    struct spng_row_info row;
    while (status == SPNG_OK && (status = spng_get_row_info(png, &row)) == SPNG_OK) {
        status = spng_decode_row(png, sb_picture_row(&job->picture, row.row_num), job->picture.width * sizeof(sb_rgba));
        any |= status == SPNG_OK || status == SPNG_EOI;
    }
    if (status == SPNG_EMEM)
        sb_out_of_memory(job->scratch);
    job->picture.incomplete = status != SPNG_EOI;
    return any ? NULL : SB_IMAGE_BAD_TEXELS;
}

// Deflate packs 1032 bytes into one, and a byte may hold eight texels.
const sb_decoder sb_png_decoder = {claims, inspect, decode, 1032 * 8};
