// BMP: the Windows and OS/2 headers, every depth, bit fields and run lengths. The size fields are often wrong, so
// nothing here reads them.
#include "image/decoder.h"

enum { FILE_HEADER = 14, OS2_HEADER = 12, INFO_HEADER = 40, HEADER_WITH_ALPHA = 56, LONGEST_HEADER = 124 };
enum { PLAIN, RLE8, RLE4, BIT_FIELDS, ALPHA_BIT_FIELDS = 6 };
enum { END_OF_ROW, END_OF_IMAGE, JUMP };

typedef struct bmp {
    uint32_t width, height;
    bool top_down;
    uint32_t depth, compression;
    sb_packing packing; // for depths over 8
    uint32_t palette_at, palette_size, entry_bytes;
    uint32_t texels_at;
} bmp;

static bool is_supported(const bmp *b) {
    switch (b->compression) {
    case PLAIN: return b->depth <= 32 && b->depth && (8 % b->depth == 0 || b->depth % 8 == 0);
    case RLE8: return b->depth == 8;
    case RLE4: return b->depth == 4;
    case BIT_FIELDS:
    case ALPHA_BIT_FIELDS: return b->depth == 16 || b->depth == 32;
    default: return false;
    }
}

// The masks come right after the 40 bytes that all Windows headers share, inside the header or not.
static void read_packing(sb_reader *in, bmp *b, uint32_t header_size) {
    b->packing = b->depth == 16 ? (sb_packing){2, 0x7c00, 0x3e0, 0x1f, 0}
                                : (sb_packing){b->depth / 8, 0xff0000, 0xff00, 0xff, 0};
    if (b->compression < BIT_FIELDS)
        return;
    sb_seek(in, FILE_HEADER + INFO_HEADER);
    b->packing.r = sb_take_u32(in);
    b->packing.g = sb_take_u32(in);
    b->packing.b = sb_take_u32(in);
    if (header_size >= HEADER_WITH_ALPHA || b->compression == ALPHA_BIT_FIELDS)
        b->packing.a = sb_take_u32(in);
    b->palette_at = SB_MAX(b->palette_at, (uint32_t)in->offset);
}

// A count of 0 should mean a full palette, but files store fewer: the texels' offset has the last word.
static void settle_palette(bmp *b, uint32_t declared) {
    uint32_t most = b->depth <= 8 ? 1U << b->depth : 0;
    b->palette_size = declared ? SB_MIN(declared, most) : most;
    if (b->texels_at < b->palette_at)
        b->texels_at = b->palette_at + b->palette_size * b->entry_bytes;
    b->palette_size = SB_MIN(b->palette_size, (b->texels_at - b->palette_at) / b->entry_bytes);
}

static const char *read_header(sb_bytes data, bmp *b) {
    sb_reader in = sb_reader_of(data);
    sb_seek(&in, FILE_HEADER - 4);
    *b = (bmp){.texels_at = sb_take_u32(&in)};
    uint32_t header_size = sb_take_u32(&in);
    if (!in.failed && (header_size < OS2_HEADER || header_size > LONGEST_HEADER))
        return SB_IMAGE_BAD_HEADER;
    bool os2 = header_size == OS2_HEADER;
    b->palette_at = FILE_HEADER + header_size;
    b->entry_bytes = os2 ? 3 : 4;
    b->width = os2 ? sb_take_u16(&in) : sb_take_u32(&in);
    b->height = os2 ? sb_take_u16(&in) : sb_take_u32(&in);
    b->top_down = b->height > INT32_MAX;
    if (b->top_down)
        b->height = 0U - b->height;
    sb_take_u16(&in); // planes
    b->depth = sb_take_u16(&in);
    b->compression = header_size >= 20 ? sb_take_u32(&in) : PLAIN;
    uint32_t declared = 0;
    if (header_size >= 36) {
        sb_take(&in, 3, 4); // size and resolution
        declared = sb_take_u32(&in);
    }
    if (!in.failed && !is_supported(b))
        return "the BMP image has a depth or compression that is not supported";
    read_packing(&in, b, header_size);
    settle_palette(b, declared);
    return in.failed || b->texels_at >= data.count ? SB_IMAGE_CUT_SHORT : NULL;
}

static bool claims(sb_bytes data) {
    return sb_image_has_mark(data, 0, "BM");
}

static const char *inspect(sb_bytes data, sb_image_info *info) {
    bmp b;
    const char *fault = read_header(data, &b);
    info->width = b.width;
    info->height = b.height;
    info->may_have_alpha = b.packing.a;
    uint64_t row_size = ((uint64_t)b.width * b.depth + 31) / 32 * 4;
    info->is_whole = b.compression != RLE4 && b.compression != RLE8 && b.texels_at + row_size * b.height <= data.count;
    return fault;
}

static sb_rgba *row_of(const sb_decoding *job, const bmp *b, uint32_t stored) {
    return sb_picture_row(&job->picture, b->top_down ? stored : b->height - 1 - stored);
}

static uint32_t index_at(const uint8_t *indices, uint32_t depth, uint32_t x) {
    uint32_t bit = x * depth;
    return (uint32_t)indices[bit / 8] >> (8 - depth - bit % 8) & ((1U << depth) - 1);
}

static uint32_t read_rows(sb_decoding *job, const bmp *b, sb_reader *in) {
    uint32_t size = (b->width * b->depth + 7) / 8, y = 0;
    for (const uint8_t *from; y < b->height && (from = sb_take(in, size, 1)); y++) {
        sb_rgba *row = row_of(job, b, y);
        if (b->depth > 8)
            sb_texels_unpack(&b->packing, from, row, b->width);
        else if (b->depth == 8)
            for (uint32_t x = 0; x < b->width; x++)
                row[x] = job->palette[from[x]];
        else
            for (uint32_t x = 0; x < b->width; x++)
                row[x] = job->palette[index_at(from, b->depth, x)];
        sb_take(in, (0U - size) % 4, 1);
    }
    return y;
}

// Texels that the runs pass over take the first colour, and runs that overshoot a row are clipped.
static uint32_t read_runs(sb_decoding *job, const bmp *b, sb_reader *in) {
    for (size_t i = 0; i < sb_picture_area(&job->picture); i++)
        job->picture.texels[i] = job->palette[0];
    uint32_t x = 0, y = 0;
    for (const uint8_t *code; y < b->height && (code = sb_take(in, 2, 1));) {
        uint32_t count = code[0];
        sb_rgba *row = row_of(job, b, y);
        if (count) {
            for (uint32_t i = 0; i < count && x < b->width; i++)
                row[x++] = job->palette[index_at(code + 1, b->depth, i % (8 / b->depth))];
        } else if (code[1] == END_OF_ROW) {
            x = 0;
            y++;
        } else if (code[1] == END_OF_IMAGE) {
            return b->height;
        } else if (code[1] == JUMP) {
            uint32_t right = sb_take_u8(in);
            x = SB_MIN(x + right, b->width);
            y += sb_take_u8(in);
        } else {
            const uint8_t *from = sb_take(in, (code[1] * b->depth + 15) / 16, 2);
            for (uint32_t i = 0; from && i < code[1] && x < b->width; i++)
                row[x++] = job->palette[index_at(from, b->depth, i)];
        }
    }
    return y + (x == b->width);
}

static const char *decode(sb_decoding *job) {
    bmp b;
    read_header(job->data, &b);
    job->palette_size = b.palette_size;
    sb_packing entry = {b.entry_bytes, 0xff0000, 0xff00, 0xff, 0};
    sb_texels_unpack(&entry, job->data.at + b.palette_at, job->palette, b.palette_size);

    sb_reader in = sb_reader_of(job->data);
    sb_seek(&in, b.texels_at);
    bool runs = b.compression == RLE8 || b.compression == RLE4;
    uint32_t rows = runs ? read_runs(job, &b, &in) : read_rows(job, &b, &in);
    sb_picture_drop_unused_alpha(&job->picture);
    return sb_decoding_end(job, rows);
}

// A run of 255 texels takes two bytes.
const sb_decoder sb_bmp_decoder = {claims, inspect, decode, 128};
