// The media library: decodes the images and sounds of a model. Any number of threads may call it at once.
#ifndef SIMBAKE_MEDIA_H
#define SIMBAKE_MEDIA_H

#include "simbake/runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Texels

typedef struct sb_texels {
    uint32_t width, height;
    const sb_rgba *at;   // row by row from the top
    sb_alpha_mode alpha; // that the image needs: SB_ALPHA_OPAQUE, SB_ALPHA_MASK or SB_ALPHA_BLEND
} sb_texels;

// Decodes any image of a model: the right way up, with its colour key applied. If the file is cut short, what it lacks
// is filled in with a warning. Returns NULL with the reason in `diags`.
sb_texels *sb_texels_decode(const sb_image *image, sb_diags *diags);
// The same, halved until no side is longer than `most_side`.
sb_texels *sb_texels_decode_within(const sb_image *image, uint32_t most_side, sb_diags *diags);
// The next mipmap: each side is halved and rounded down, to no less than 1. Returns NULL if memory runs out.
sb_texels *sb_texels_halve(const sb_texels *texels, sb_diags *diags);
void sb_texels_free(sb_texels *texels);

// A PNG file of `width` by `height` texels, for a screenshot. Returns NULL with the reason in `diags`.
sb_bytes *sb_png_new(const sb_rgba *texels, uint32_t width, uint32_t height, sb_diags *diags);
void sb_png_free(sb_bytes *png);

// ---- Block-compressed images, for a GPU that takes them without decoding

// Each holds 4 x 4 texels a block. The comments give the names of EXT_texture_compression_s3tc.
typedef enum sb_block_format {
    SB_BLOCKS_BC1, // COMPRESSED_RGBA_S3TC_DXT1: a texel is opaque, or transparent and black
    SB_BLOCKS_BC2, // COMPRESSED_RGBA_S3TC_DXT3
    SB_BLOCKS_BC3, // COMPRESSED_RGBA_S3TC_DXT5
} sb_block_format;

#define SB_BLOCKS_MAX_LEVELS 15 // from the largest image down to 1

typedef struct sb_block_level {
    uint32_t width, height; // in texels; not always multiples of 4
    sb_bytes bytes;         // rows of blocks from the top; a view of the image's data
} sb_block_level;

typedef struct sb_blocks {
    sb_block_format format;
    uint32_t level_count; // at least 1; a file's chain may stop short of 1 x 1
    sb_block_level levels[SB_BLOCKS_MAX_LEVELS];
} sb_blocks;

// Returns false unless the image is a DDS file whose blocks can be drawn as they are: whole, with no colour key and the
// right way up. sb_texels_decode() takes all the others, and these too.
bool sb_image_blocks(const sb_image *image, sb_blocks *blocks);

// The alpha mode that the first level needs, found without decoding its colours.
sb_alpha_mode sb_blocks_alpha(const sb_blocks *blocks);

// ---- Sounds

typedef struct sb_samples {
    uint32_t rate_hz, count;
    const int16_t *at;
} sb_samples;

// Decodes any sound of a model, and mixes its channels into one. A file that is cut short gives what it has.
// Returns NULL with the reason in `diags`.
sb_samples *sb_samples_decode(const sb_sound *sound, sb_diags *diags);
void sb_samples_free(sb_samples *samples);

#ifdef __cplusplus
}
#endif

#endif
