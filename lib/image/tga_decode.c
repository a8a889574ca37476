// TGA: indexed, true-colour and grey, plain or in runs, from any corner.
#include "image/decoder.h"

enum { INDEXED = 1, TRUE_COLOR, GREY, IN_RUNS = 8 };
enum { ALPHA_BITS = 0x0f, FROM_RIGHT = 0x10, FROM_TOP = 0x20, INTERLEAVED = 0xc0 };
enum { HEADER_SIZE = 18, REPEAT = 0x80 };

typedef struct tga {
    uint32_t type, flags;
    bool in_runs;
    uint32_t width, height, depth;
    uint32_t palette_first, palette_size, palette_depth;
    uint32_t palette_at, texels_at;
} tga;

static bool is_color_depth(uint32_t depth) {
    return depth == 15 || depth == 16 || depth == 24 || depth == 32;
}

// The format has no signature: a file is one if its header makes sense.
static bool read_header(sb_bytes data, tga *t) {
    sb_reader in = sb_reader_of(data);
    *t = (tga){.palette_at = HEADER_SIZE + (uint32_t)sb_take_u8(&in)};
    uint32_t has_palette = sb_take_u8(&in), type = sb_take_u8(&in);
    t->type = type & ~(uint32_t)IN_RUNS;
    t->in_runs = type & IN_RUNS;
    t->palette_first = sb_take_u16(&in);
    t->palette_size = sb_take_u16(&in) * has_palette;
    t->palette_depth = sb_take_u8(&in);
    sb_take(&in, 2, 2); // a place on the screen
    t->width = sb_take_u16(&in);
    t->height = sb_take_u16(&in);
    t->depth = sb_take_u8(&in);
    t->flags = sb_take_u8(&in);
    t->texels_at = t->palette_at + t->palette_size * ((t->palette_depth + 7) / 8);
    if (in.failed || has_palette > 1 || t->flags & INTERLEAVED || !t->width || !t->height)
        return false;
    switch (t->type) {
    case INDEXED: return t->depth == 8 && t->palette_size && is_color_depth(t->palette_depth);
    case TRUE_COLOR: return is_color_depth(t->depth);
    case GREY: return t->depth == 8 || t->depth == 16;
    default: return false;
    }
}

// Of the texels, or of the palette if there is one. Files with 32 bits often have alpha without saying so.
static sb_packing packing_of(const tga *t) {
    uint32_t depth = t->type == INDEXED ? t->palette_depth : t->depth;
    if (t->type == GREY)
        return (sb_packing){depth / 8, 0xff, 0xff, 0xff, depth == 16 ? 0xff00 : 0};
    if (depth <= 16)
        return (sb_packing){2, 0x7c00, 0x3e0, 0x1f, depth == 16 && t->flags & ALPHA_BITS ? 0x8000 : 0};
    return (sb_packing){depth / 8, 0xff0000, 0xff00, 0xff, depth == 32 ? 0xff000000 : 0};
}

static bool claims(sb_bytes data) {
    tga t;
    return read_header(data, &t);
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    tga t;
    read_header(data, &t);
    info->width = t.width;
    info->height = t.height;
    info->may_have_alpha = packing_of(&t).a;
    info->is_whole = !t.in_runs && t.texels_at + (uint64_t)t.width * t.height * ((t.depth + 7) / 8) <= data.count;
    return t.texels_at < data.count ? NULL : SB_IMAGE_CUT_SHORT;
}

// Undoes the runs, which may cross rows. The result is shorter than the picture if the file is.
static sb_bytes expand_runs(sb_decoding *job, sb_reader *in, size_t texel_size) {
    size_t size = sb_picture_area(&job->picture) * texel_size, done = 0;
    uint8_t *to = sb_alloc_raw(job->scratch, size, 1);
    while (done < size) {
        uint8_t code = sb_take_u8(in);
        size_t run = SB_MIN((code % REPEAT + 1U) * texel_size, size - done);
        size_t stored = code & REPEAT ? texel_size : run;
        const uint8_t *from = sb_take(in, stored, 1);
        if (in->failed)
            break;
        for (size_t end = done + run; done < end; done += stored)
            memcpy(to + done, from, stored);
    }
    return sb_bytes_of(to, done);
}

static void mirror(sb_rgba *row, uint32_t width) {
    for (sb_rgba *left = row, *right = row + width - 1; left < right; left++, right--) {
        sb_rgba texel = *left;
        *left = *right;
        *right = texel;
    }
}

static const char *decode(sb_decoding *job) {
    tga t;
    read_header(job->data, &t);
    sb_packing packing = packing_of(&t);
    if (t.type == INDEXED && t.palette_first < 256) {
        job->palette_size = SB_MIN(t.palette_first + t.palette_size, 256);
        sb_texels_unpack(&packing, job->data.at + t.palette_at, job->palette + t.palette_first,
                         job->palette_size - t.palette_first);
    }
    size_t texel_size = (t.depth + 7) / 8;
    sb_reader in = sb_reader_of(job->data);
    sb_seek(&in, t.texels_at);
    if (t.in_runs)
        in = sb_reader_of(expand_runs(job, &in, texel_size));

    uint32_t y = 0;
    for (const uint8_t *from; y < t.height && (from = sb_take(&in, t.width, texel_size)); y++) {
        sb_rgba *row = sb_picture_row(&job->picture, t.flags & FROM_TOP ? y : t.height - 1 - y);
        if (t.type == INDEXED)
            for (uint32_t x = 0; x < t.width; x++)
                row[x] = job->palette[from[x]];
        else
            sb_texels_unpack(&packing, from, row, t.width);
        if (t.flags & FROM_RIGHT)
            mirror(row, t.width);
    }
    if (!(t.flags & ALPHA_BITS) || packing.a == 0x8000)
        sb_picture_drop_unused_alpha(&job->picture);
    return sb_decoding_end(job, y);
}

// A run of 128 texels takes two bytes.
const sb_decoder sb_tga_decoder = {claims, inspect, decode, 64};
