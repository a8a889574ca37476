// The inside of block-compressed images. simbake/media.h finds their levels.
#pragma once

#include "image/image.h"
#include "simbake/media.h"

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
