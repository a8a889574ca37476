// Block-compressed images as they are stored, for a GPU that takes them without decoding.
#pragma once

#include "image/image.h"

// Each holds 4 x 4 texels a block. The comments give the names of EXT_texture_compression_s3tc.
typedef enum sb_block_format {
    SB_BLOCKS_BC1, // COMPRESSED_RGBA_S3TC_DXT1: a texel is opaque, or transparent and black
    SB_BLOCKS_BC2, // COMPRESSED_RGBA_S3TC_DXT3
    SB_BLOCKS_BC3, // COMPRESSED_RGBA_S3TC_DXT5
} sb_block_format;

#define SB_BLOCKS_MAX_LEVELS 15 // from SB_LIMIT_IMAGE_SIDE down to 1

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
// right way up. sb_image_decode() takes all the others, and these too.
bool sb_image_blocks(const sb_image *image, sb_blocks *blocks);

// What sb_picture_alpha() would say of the first level, found without decoding its colours.
sb_alpha_mode sb_blocks_alpha(const sb_blocks *blocks);

// The number of levels in a full chain.
static inline uint32_t sb_mipmap_count(uint32_t width, uint32_t height) {
    uint32_t count = 1;
    for (uint32_t side = SB_MAX(width, height); side > 1; side /= 2)
        count++;
    return count;
}

// ---- Single blocks

static inline uint32_t sb_block_size(sb_block_format format) {
    return format == SB_BLOCKS_BC1 ? 8 : 16;
}

static inline size_t sb_block_level_size(sb_block_format format, uint32_t width, uint32_t height) {
    return (size_t)((width + 3) / 4) * ((height + 3) / 4) * sb_block_size(format);
}

// The colours that a block's two 5:6:5 ends stand for. Only BC1 has the mode with three and a transparent one.
void sb_block_colors(sb_block_format format, uint16_t first, uint16_t second, sb_rgba colors[4]);
void sb_block_decode(sb_block_format format, const uint8_t *block, sb_rgba texels[16]);
