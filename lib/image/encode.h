// The encoders that make images small. Each gives the same bytes for the same picture.
#pragma once

#include "image/blocks.h"

// A copy with each colour channel at a multiple of 8, which lossless formats pack far better. Alpha is exact.
sb_picture sb_picture_rounded(sb_arena *arena, const sb_picture *picture);

typedef enum sb_webp_mode {
    SB_WEBP_EXACT,       // every bit, of transparent texels too
    SB_WEBP_NEAR_EXACT,  // the same, of sb_picture_rounded()
    SB_WEBP_LOSSY,       // colour at half the resolution of brightness; alpha is exact
    SB_WEBP_LOSSY_SHARP, // the same, slower, and with less smearing where strong colours meet
} sb_webp_mode;

// `quality`, from 0 to 100, is for the lossy modes. Returns no bytes for a picture too large for the format.
sb_bytes sb_webp_encode(sb_arena *arena, const sb_picture *picture, sb_webp_mode mode, int quality);

// Alpha is ignored. Without `full_color`, colour has half the resolution of brightness.
sb_bytes sb_jpeg_encode(sb_arena *arena, const sb_picture *picture, int quality, bool full_color);

// A file is faithful up to this error, which is that of a PSNR of 36 dB, rounded down.
#define SB_FAITHFUL_ERROR 16.3

// The mean squared error of a channel over the picture's visible texels, or with `shows_clear` over all of them. It is
// infinite unless the file has the picture's alpha exactly.
double sb_lossy_error(sb_arena *scratch, const sb_picture *picture, sb_bytes file, bool shows_clear);
// The first of ever larger JPEG files that is faithful to an opaque picture; no bytes if none is.
sb_bytes sb_faithful_jpeg(sb_arena *arena, const sb_picture *picture);

// A DDS file with every mipmap: BC1 if the picture is opaque, else BC3, which keeps alphas of 0 and 255 exact.
// `source` is what the picture was decoded from: if it has blocks of that format they are reused, with no further loss.
sb_bytes sb_dds_encode(sb_arena *arena, const sb_picture *picture, const sb_image *source);
