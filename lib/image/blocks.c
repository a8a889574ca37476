#include "image/blocks.h"

static uint64_t bits_at(const uint8_t *at, size_t size) {
    uint64_t bits = 0;
    memcpy(&bits, at, size);
    return bits;
}

static sb_rgba widen(uint16_t color) {
    unsigned r = color >> 11, g = color >> 5 & 63, b = color & 31;
    return (sb_rgba){(uint8_t)(r << 3 | r >> 2), (uint8_t)(g << 2 | g >> 4), (uint8_t)(b << 3 | b >> 2), 255};
}

static sb_rgba mix(sb_rgba a, int parts_of_a, sb_rgba b) {
    int parts = parts_of_a + 1;
    return (sb_rgba){(uint8_t)((a.r * parts_of_a + b.r) / parts), (uint8_t)((a.g * parts_of_a + b.g) / parts),
                     (uint8_t)((a.b * parts_of_a + b.b) / parts), 255};
}

void sb_block_colors(sb_block_format format, uint16_t first, uint16_t second, sb_rgba colors[4]) {
    sb_rgba a = widen(first), b = widen(second);
    bool four = first > second || format != SB_BLOCKS_BC1;
    colors[0] = a;
    colors[1] = b;
    colors[2] = four ? mix(a, 2, b) : mix(a, 1, b);
    colors[3] = four ? mix(b, 2, a) : (sb_rgba){0};
}

static void decode_graded_alpha(const uint8_t *block, uint8_t alpha[16]) {
    int a = block[0], b = block[1], steps = a > b ? 7 : 5;
    uint8_t values[8] = {block[0], block[1], [7] = 255};
    for (int i = 1; i < steps; i++)
        values[i + 1] = (uint8_t)((a * (steps - i) + b * i) / steps);
    uint64_t picks = bits_at(block + 2, 6);
    for (int i = 0; i < 16; i++)
        alpha[i] = values[picks >> 3 * i & 7];
}

static void decode_alpha(sb_block_format format, const uint8_t *block, uint8_t alpha[16]) {
    uint64_t bits = bits_at(block, 8);
    if (format == SB_BLOCKS_BC3) {
        decode_graded_alpha(block, alpha);
    } else if (format == SB_BLOCKS_BC2) {
        for (int i = 0; i < 16; i++)
            alpha[i] = (uint8_t)((bits >> 4 * i & 15) * 17);
    } else {
        memset(alpha, 255, 16);
        if ((uint16_t)bits <= (uint16_t)(bits >> 16))
            for (int i = 0; i < 16; i++)
                alpha[i] = (bits >> (32 + 2 * i) & 3) == 3 ? 0 : 255;
    }
}

void sb_block_decode(sb_block_format format, const uint8_t *block, sb_rgba texels[16]) {
    uint64_t bits = bits_at(block + sb_block_size(format) - 8, 8);
    sb_rgba colors[4];
    sb_block_colors(format, (uint16_t)bits, (uint16_t)(bits >> 16), colors);
    uint8_t alpha[16];
    decode_alpha(format, block, alpha);
    for (int i = 0; i < 16; i++) {
        texels[i] = colors[bits >> (32 + 2 * i) & 3];
        texels[i].a = alpha[i];
    }
}

// The alpha mode that a block needs. Only its first `columns` and `rows` lie within the image.
static sb_alpha_mode block_alpha(sb_block_format format, const uint8_t *block, uint32_t columns, uint32_t rows) {
    uint8_t alpha[16];
    decode_alpha(format, block, alpha);
    sb_alpha_mode mode = SB_ALPHA_OPAQUE;
    for (uint32_t i = 0; i < 16 && mode != SB_ALPHA_BLEND; i++)
        if (alpha[i] != 255 && i % 4 < columns && i / 4 < rows)
            mode = alpha[i] ? SB_ALPHA_BLEND : SB_ALPHA_MASK;
    return mode;
}

// BC1 is transparent only where its endpoints are in rising order and a texel has the index 3.
static bool has_clear_pick(uint64_t bits) {
    return ((uint16_t)bits <= (uint16_t)(bits >> 16)) & ((bits & bits >> 1 & 0x5555555500000000U) != 0);
}

// A player asks this of every texture that it opens, so few blocks are decoded: those of BC1 tell by their bits, and
// the others' alpha mostly repeats that of the block before.
sb_alpha_mode sb_blocks_alpha(const sb_blocks *blocks) {
    const sb_block_level *level = &blocks->levels[0];
    const uint8_t *block = level->bytes.at;
    bool is_bc1 = blocks->format == SB_BLOCKS_BC1;
    sb_alpha_mode mode = SB_ALPHA_OPAQUE, most = is_bc1 ? SB_ALPHA_MASK : SB_ALPHA_BLEND;
    for (uint32_t y = 0; y < level->height && mode != most; y += 4)
        for (uint32_t x = 0; x < level->width; x += 4, block += sb_block_size(blocks->format)) {
            uint64_t bits = bits_at(block, 8);
            if (is_bc1 ? !has_clear_pick(bits) : x && bits == bits_at(block - 16, 8))
                continue;
            sb_alpha_mode here = block_alpha(blocks->format, block, level->width - x, level->height - y);
            mode = SB_MAX(mode, here);
        }
    return mode;
}
