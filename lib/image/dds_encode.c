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

// The terms of (texel - colour) squared that depend on the colour: -2 times each channel, and its own square.
typedef struct expanded {
    float r, g, b, square;
} expanded;

// A block with what it decodes to.
typedef struct choice {
    color_block block;
    sb_rgba colors[4];
    expanded expanded[4];
    sb_rgba texels[16];
} choice;

typedef struct encoder {
    sb_writer out;
    sb_block_format format;
    choice recent[RECENT_BLOCKS];
    uint8_t by_age[RECENT_BLOCKS]; // places in `recent`, the latest first
    uint32_t recent_count;
    sb_rgba last_texels[16];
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
    for (int i = 0; i < 4; i++) {
        float r = c.colors[i].r, g = c.colors[i].g, b = c.colors[i].b;
        c.expanded[i] = (expanded){-2 * r, -2 * g, -2 * b, r * r + g * g + b * b};
    }
    look_up_texels(&c);
    return c;
}

// A block's texels by channel. Floats hold their squared distances exactly, and every processor has vectors of them.
typedef struct planes {
    float r[16], g[16], b[16];
    int squares; // the sum of the squares of them all
} planes;

static planes planes_of(const sb_rgba texels[16]) {
    planes p;
    int squares = 0;
#pragma omp simd reduction(+ : squares)
    for (int i = 0; i < 16; i++) {
        uint32_t bits = sb_texel_bits(&texels[i]);
        float r = p.r[i] = (float)(int)(bits & 255), g = p.g[i] = (float)(int)(bits >> 8 & 255);
        float b = p.b[i] = (float)(int)(bits >> 16 & 255);
        squares += (int)(r * r + g * g + b * b);
    }
    p.squares = squares;
    return p;
}

// A texel's squared distance from a colour, less the texel's own square, which is the same for every colour.
static inline float distance_to(const planes *p, int i, const expanded *color) {
    return p->r[i] * color->r + p->g[i] * color->g + p->b[i] * color->b + color->square;
}

// The error if each texel picks the nearest of the colours.
static int error_with(const expanded colors[4], const planes *p) {
    float error = 0;
#pragma omp simd reduction(+ : error)
    for (int i = 0; i < 16; i++) {
        float a = distance_to(p, i, &colors[0]), b = distance_to(p, i, &colors[1]);
        float c = distance_to(p, i, &colors[2]), d = distance_to(p, i, &colors[3]);
        float of_ends = SB_MIN(a, b), of_mixes = SB_MIN(c, d);
        error += SB_MIN(of_ends, of_mixes);
    }
    return (int)error + p->squares;
}

static void pick_again(choice *c, const planes *p) {
    const expanded *colors = c->expanded;
    uint32_t picks[16];
#pragma omp simd
    for (int i = 0; i < 16; i++) { // the pick goes into the lowest two bits of its distance
        float first = 4 * distance_to(p, i, &colors[0]), second = 4 * distance_to(p, i, &colors[1]) + 1;
        float third = 4 * distance_to(p, i, &colors[2]) + 2, fourth = 4 * distance_to(p, i, &colors[3]) + 3;
        float of_ends = SB_MIN(first, second), of_mixes = SB_MIN(third, fourth);
        picks[i] = (uint32_t)(int)SB_MIN(of_ends, of_mixes) & 3;
    }
    c->block.picks = 0;
    for (int i = 0; i < 16; i++)
        c->block.picks |= picks[i] << 2 * i;
    look_up_texels(c);
}

static void remember(encoder *e, const choice *c) {
    uint32_t at = 0;
    while (at < e->recent_count && memcmp(&e->recent[e->by_age[at]].block, &c->block, sizeof c->block) != 0)
        at++;
    if (at == RECENT_BLOCKS)
        at--;
    uint8_t place = at < e->recent_count ? e->by_age[at] : (uint8_t)e->recent_count++;
    memmove(e->by_age + 1, e->by_age, at);
    e->by_age[0] = place;
    e->recent[place] = *c;
}

// Makes `best` of a recent block's ends, if that costs less than `least`.
static void try_recent_ends(const encoder *e, const sb_rgba texels[16], int least, choice *best) {
    planes p = planes_of(texels);
    const choice *found = NULL, *c = NULL;
    for (uint32_t age = 0; age < e->recent_count; age++) {
        const choice *later = c;
        c = &e->recent[e->by_age[age]];
        if (later && memcmp(c->block.ends, later->block.ends, sizeof c->block.ends) == 0)
            continue;
        int cost = error_with(c->expanded, &p) - WORTH_OF_ENDS;
        if (cost < least) {
            least = cost;
            found = c;
        }
    }
    if (found) {
        *best = *found;
        pick_again(best, &p);
    }
}

// The cost of a choice is its error less the worth of what it repeats. A way is tried only if it could cost less than
// the best so far.
static color_block choose_colors(encoder *e, const sb_rgba texels[16]) {
    if (e->recent_count && memcmp(texels, e->last_texels, sizeof e->last_texels) == 0)
        return e->recent[e->by_age[0]].block;
    memcpy(e->last_texels, texels, sizeof e->last_texels);
    int least = INT32_MAX;
    uint32_t nearest = 0;
    for (uint32_t age = 0; age < e->recent_count; age++) {
        int cost = error_of(e->recent[e->by_age[age]].texels, texels) - WORTH_OF_BLOCK;
        nearest = cost < least ? e->by_age[age] : nearest;
        least = SB_MIN(least, cost);
    }
    choice best = e->recent[nearest];
    if (least >= 0) {
        choice fresh = best_block(texels);
        int cost = error_of(fresh.texels, texels);
        best = cost <= least ? fresh : best;
        least = SB_MIN(least, cost);
    }
    if (least > -WORTH_OF_ENDS)
        try_recent_ends(e, texels, least, &best);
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

static void take_four(const sb_picture *picture, uint32_t x, uint32_t y, sb_rgba four[4]) {
    const sb_rgba *row = picture->texels + (size_t)y * picture->width;
    if (x + 4 <= picture->width)
        memcpy(four, row + x, 4 * sizeof *four);
    else
        for (uint32_t i = 0; i < 4; i++)
            four[i] = row[SB_MIN(x + i, picture->width - 1)];
}

// Blocks that overhang the picture repeat its last row and column.
static void put_level(encoder *e, const sb_picture *picture) {
    for (uint32_t y = 0; y < picture->height; y += 4)
        for (uint32_t x = 0; x < picture->width; x += 4) {
            sb_rgba texels[16];
            for (size_t i = 0; i < 4; i++)
                take_four(picture, x, (uint32_t)SB_MIN(y + i, picture->height - 1), texels + 4 * i);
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
