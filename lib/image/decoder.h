// What the decoders of the file kinds share. Private to this layer.
#pragma once

#include "image/image.h"

#define SB_IMAGE_CUT_SHORT "the image ends before its first row"
#define SB_IMAGE_BAD_HEADER "the image's header is damaged"
#define SB_IMAGE_BAD_TEXELS "the image's texels are damaged or missing"

// One decoding. The picture comes at the size that the header gave, opaque and black.
typedef struct sb_decoding {
    sb_arena *scratch;
    sb_bytes data;
    sb_picture picture;
    sb_rgba palette[256];  // opaque and black past `palette_size`
    uint32_t palette_size; // 0 unless the texels are indices
} sb_decoding;

typedef struct sb_decoder {
    // Whether the first bytes are this kind's.
    bool (*claims)(sb_bytes data);
    const char *(*inspect)(sb_bytes data, sb_image_info *info);
    // Called only on data that `inspect` accepts.
    const char *(*decode)(sb_decoding *job);
    // The most that one byte of a file holds in practice.
    uint32_t texels_per_byte;
} sb_decoder;

extern const sb_decoder sb_png_decoder, sb_jpeg_decoder, sb_bmp_decoder, sb_gif_decoder, sb_tga_decoder, sb_dds_decoder,
    sb_webp_decoder, sb_tiff_decoder;

static inline bool sb_image_has_mark(sb_bytes data, size_t offset, const char *mark) {
    return data.count >= offset + strlen(mark) && memcmp(data.at + offset, mark, strlen(mark)) == 0;
}

static inline sb_rgba *sb_picture_row(const sb_picture *picture, uint32_t y) {
    return picture->texels + (size_t)y * picture->width;
}

// Ends a decoding that got through `rows` rows. A partial picture is kept; one with no rows is a failure.
static inline const char *sb_decoding_end(sb_decoding *job, uint32_t rows) {
    job->picture.incomplete |= rows < job->picture.height;
    return rows ? NULL : SB_IMAGE_BAD_TEXELS;
}

// Texels of 1 to 4 bytes, with a mask for each channel. A colour with no mask is 0, and such an alpha is 255.
typedef struct sb_packing {
    uint32_t bytes;
    uint32_t r, g, b, a;
} sb_packing;

void sb_texels_unpack(const sb_packing *packing, const uint8_t *from, sb_rgba *to, size_t count);

void sb_picture_flip(sb_picture *picture);
// Makes a wholly transparent picture opaque: many programs declare an alpha channel and leave it at zero.
void sb_picture_drop_unused_alpha(sb_picture *picture);
