// Writing DDS with mipmaps, for a file that is then compressed as a whole.
//
// stb_dxt finds the best block for each 4 x 4 texels, but best blocks hardly ever repeat, and so they hardly compress.
// Where a recent block, or its pair of colours, does nearly as well, that is written instead.
#include "image/dds.h"
#include "image/encode.h"

#define STB_DXT_STATIC
#define STB_DXT_IMPLEMENTATION
#include <stb_dxt.h>

// Repeating a recent block, or its end colours, makes the file compress better. These are the extra errors accepted
// for that, as squared differences summed over a block's 48 channels.
#define WORTH_OF_BLOCK 128
#define WORTH_OF_ENDS 32
#define RECENT_BLOCKS 16

typedef struct color_block {
    uint16_t ends[2];
    uint32_t picks; // two bits a texel
} color_block;

// A block with what it decodes to.
typedef struct choice {
    color_block block;
    sb_rgba colors[4];
    sb_rgba texels[16];
} choice;

typedef struct encoder {
    sb_writer out;
    sb_block_format format;
    choice recent[RECENT_BLOCKS]; // the latest first
    uint32_t recent_count;
} encoder;

// ---- The colours of one block. Alpha is 255 in all texels here.

static int error_of(const sb_rgba a[16], const sb_rgba b[16]) {
    const uint8_t *left = (const uint8_t *)a, *right = (const uint8_t *)b;
    int error = 0;
    for (size_t i = 0; i < 16 * sizeof(sb_rgba); i++)
        error += (left[i] - right[i]) * (left[i] - right[i]);
    return error;
}

static void look_up_texels(choice *c) {
    for (int i = 0; i < 16; i++)
        c->texels[i] = c->colors[c->block.picks >> 2 * i & 3];
}

static choice best_block(const sb_rgba texels[16]) {
    choice c;
    stb_compress_dxt_block((uint8_t *)&c.block, (const uint8_t *)texels, false, STB_DXT_HIGHQUAL);
    // With equal ends BC1 makes its last colour transparent. Four equal colours ensure that it is never picked.
    sb_block_colors(SB_BLOCKS_BC3, c.block.ends[0], c.block.ends[1], c.colors);
    look_up_texels(&c);
    return c;
}

// Picks the nearest of the choice's colours for each texel. Gives up, with false, once the error reaches `limit`.
static bool pick_again(choice *c, const sb_rgba texels[16], int limit) {
    c->block.picks = 0;
    for (int i = 0; i < 16 && limit > 0; i++) {
        int least = INT32_MAX;
        for (int pick = 0; pick < 4; pick++) {
            sb_rgba color = c->colors[pick];
            int r = color.r - texels[i].r, g = color.g - texels[i].g, b = color.b - texels[i].b;
            least = SB_MIN(least, (r * r + g * g + b * b) * 4 + pick);
        }
        c->block.picks |= (uint32_t)(least % 4) << 2 * i;
        limit -= least / 4;
    }
    if (limit > 0)
        look_up_texels(c);
    return limit > 0;
}

static void remember(encoder *e, const choice *c) {
    uint32_t at = 0;
    while (at < e->recent_count && memcmp(&e->recent[at].block, &c->block, sizeof c->block) != 0)
        at++;
    if (at == RECENT_BLOCKS)
        at--;
    e->recent_count = SB_MAX(e->recent_count, at + 1);
    memmove(e->recent + 1, e->recent, at * sizeof *e->recent);
    e->recent[0] = *c;
}

// The cost of a choice is its error less the worth of what it repeats.
static color_block choose_colors(encoder *e, const sb_rgba texels[16]) {
    choice best = best_block(texels);
    int least = error_of(best.texels, texels);
    for (uint32_t i = 0; i < e->recent_count; i++) {
        int cost = error_of(e->recent[i].texels, texels) - WORTH_OF_BLOCK;
        if (cost < least) {
            least = cost;
            best = e->recent[i];
        }
    }
    for (uint32_t i = 0; i < e->recent_count && least + WORTH_OF_ENDS > 0; i++) {
        choice other = e->recent[i];
        if (pick_again(&other, texels, least + WORTH_OF_ENDS)) {
            least = error_of(other.texels, texels) - WORTH_OF_ENDS;
            best = other;
        }
    }
    remember(e, &best);
    return best.block;
}

// ---- Levels

static void put_block(encoder *e, sb_rgba texels[16]) {
    uint8_t alphas[16], alpha_block[8];
    for (int i = 0; i < 16; i++) {
        alphas[i] = texels[i].a;
        texels[i].a = 255;
    }
    if (e->format == SB_BLOCKS_BC3) {
        stb_compress_bc4_block(alpha_block, alphas);
        sb_put(&e->out, alpha_block, sizeof alpha_block);
    }
    color_block colors = choose_colors(e, texels);
    sb_put(&e->out, &colors, sizeof colors);
}

// Blocks that overhang the picture repeat its last row and column.
static void put_level(encoder *e, const sb_picture *picture) {
    for (uint32_t y = 0; y < picture->height; y += 4)
        for (uint32_t x = 0; x < picture->width; x += 4) {
            sb_rgba texels[16];
            for (uint32_t i = 0; i < 16; i++) {
                size_t row = SB_MIN(y + i / 4, picture->height - 1), column = SB_MIN(x + i % 4, picture->width - 1);
                texels[i] = picture->texels[row * picture->width + column];
            }
            put_block(e, texels);
        }
}

// Reverses the four rows of picks that start at `at`.
static void flip_picks(uint8_t *at, size_t bits_a_row) {
    uint64_t picks = 0, flipped = 0;
    memcpy(&picks, at, bits_a_row / 2);
    for (int row = 0; row < 4; row++, picks >>= bits_a_row)
        flipped = flipped << bits_a_row | (picks & ((1U << bits_a_row) - 1));
    memcpy(at, &flipped, bits_a_row / 2);
}

// For a height that is a multiple of 4.
static void put_flipped_level(encoder *e, const sb_block_level *level) {
    size_t row_size = sb_block_level_size(e->format, level->width, 4), size = sb_block_size(e->format);
    for (size_t row = level->height / 4; row-- > 0;) {
        uint8_t *blocks = SB_EXTEND(e->out.arena, &e->out.bytes, row_size);
        memcpy(blocks, level->bytes.at + row * row_size, row_size);
        for (uint8_t *block = blocks; block < blocks + row_size; block += size) {
            if (e->format == SB_BLOCKS_BC3)
                flip_picks(block + 2, 12);
            flip_picks(block + size - 4, 8);
        }
    }
}

static void put_header(encoder *e, const sb_picture *picture, uint32_t level_count) {
    enum { SIZES_FORMAT_AND_MIPMAPS = 0xa1007, TEXTURE_WITH_MIPMAPS = 0x401008 };
    sb_dds_header header = {
        .magic = {'D', 'D', 'S', ' '},
        .size = sizeof header - sizeof header.magic,
        .flags = SIZES_FORMAT_AND_MIPMAPS,
        .height = picture->height,
        .width = picture->width,
        .pitch = (uint32_t)sb_block_level_size(e->format, picture->width, picture->height),
        .level_count = level_count,
        .format_size = 32,
        .format_flags = SB_DDS_FOUR_CC,
        .four_cc = {'D', 'X', 'T', e->format == SB_BLOCKS_BC1 ? '1' : '5'},
        .caps = {TEXTURE_WITH_MIPMAPS},
    };
    SB_RESERVE(e->out.arena, &e->out.bytes, sizeof header + (size_t)header.pitch * 3 / 2);
    sb_put(&e->out, &header, sizeof header);
}

sb_bytes sb_dds_encode(sb_arena *arena, const sb_picture *picture, const sb_image *source) {
    encoder e = {.out = {.arena = arena}};
    e.format = sb_picture_alpha(picture) == SB_ALPHA_OPAQUE ? SB_BLOCKS_BC1 : SB_BLOCKS_BC3;
    uint32_t level_count = sb_mipmap_count(picture->width, picture->height);
    sb_blocks old;
    bool in_blocks = sb_image_blocks(&(sb_image){.data = source->data, .keyed = source->keyed}, &old);
    uint32_t reusable = in_blocks && old.format == e.format ? old.level_count : 0;
    put_header(&e, picture, level_count);

    sb_arena *scratch = sb_arena_child(arena);
    sb_picture level = *picture;
    for (uint32_t i = 0; i < level_count; i++) {
        if (i)
            level = sb_picture_halve(scratch, &level);
        if (i < reusable && !source->upside_down)
            sb_put(&e.out, old.levels[i].bytes.at, old.levels[i].bytes.count);
        else if (i < reusable && level.height % 4 == 0)
            put_flipped_level(&e, &old.levels[i]);
        else
            put_level(&e, &level);
    }
    sb_arena_free(scratch);
    return e.out.bytes;
}
