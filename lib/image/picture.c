// Work on decoded texels.
#include "image/decoder.h"

sb_alpha_mode sb_picture_alpha(const sb_picture *picture) {
    sb_alpha_mode mode = SB_ALPHA_OPAQUE;
    for (uint32_t y = 0; y < picture->height && mode != SB_ALPHA_BLEND; y++) {
        const sb_rgba *row = sb_picture_row(picture, y);
        uint32_t missing = 0, between = 0;
#pragma omp simd reduction(| : missing, between)
        for (size_t x = 0; x < picture->width; x++) {
            uint32_t alpha = sb_texel_bits(&row[x]) >> 24;
            missing |= alpha ^ 255;
            between |= (alpha + 1) & 254; // 0 only for 0 and 255
        }
        mode = between ? SB_ALPHA_BLEND : missing ? SB_ALPHA_MASK : mode;
    }
    return mode;
}

void sb_picture_flip(sb_picture *picture) {
    for (uint32_t y = 0; y < picture->height / 2; y++) {
        sb_rgba *upper = sb_picture_row(picture, y), *lower = sb_picture_row(picture, picture->height - 1 - y);
        for (uint32_t x = 0; x < picture->width; x++) {
            sb_rgba texel = upper[x];
            upper[x] = lower[x];
            lower[x] = texel;
        }
    }
}

void sb_picture_drop_unused_alpha(sb_picture *picture) {
    size_t area = sb_picture_area(picture);
    for (size_t i = 0; i < area; i++)
        if (picture->texels[i].a)
            return;
    for (size_t i = 0; i < area; i++)
        picture->texels[i].a = 255;
}

// ---- Packed texels

typedef struct channel {
    uint32_t mask, shift;
    uint64_t scale; // to 8 bits, with 32 more of fraction
} channel;

static channel channel_of(uint32_t mask) {
    channel c = {.mask = mask};
    if (!mask)
        return c;
    while (!(mask >> c.shift & 1))
        c.shift++;
    c.scale = ((uint64_t)255 << 32) / (mask >> c.shift);
    return c;
}

static uint8_t channel_value(channel c, uint32_t bits) {
    return (uint8_t)((((bits & c.mask) >> c.shift) * c.scale + 0x80000000U) >> 32);
}

void sb_texels_unpack(const sb_packing *packing, const uint8_t *from, sb_rgba *to, size_t count) {
    uint32_t size = packing->bytes;
    bool bgr = size >= 3 && packing->r == 0xff0000 && packing->g == 0xff00 && packing->b == 0xff;
    if (bgr && (!packing->a || (size == 4 && packing->a == 0xff000000))) {
        bool alpha = packing->a;
        for (size_t i = 0; i < count; i++, from += size)
            to[i] = (sb_rgba){from[2], from[1], from[0], alpha ? from[3] : 255};
        return;
    }
    channel r = channel_of(packing->r), g = channel_of(packing->g), b = channel_of(packing->b);
    channel a = channel_of(packing->a);
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        for (uint32_t byte = 0; byte < size; byte++)
            bits |= (uint32_t)*from++ << 8 * byte;
        to[i] = (sb_rgba){channel_value(r, bits), channel_value(g, bits), channel_value(b, bits),
                          a.mask ? channel_value(a, bits) : 255};
    }
}

// ---- Bleeding
//
// Colour spreads from the visible texels one ring at a time. A few rings serve the sharp mipmaps; the blurred ones do
// as well with the mean colour, which costs nothing in a compressed file.

#define BLEED_RINGS 4
#define UNREACHED UINT8_MAX

typedef struct color_sum {
    uint64_t r, g, b, count;
} color_sum;

typedef struct bleeding {
    sb_arena *arena;
    sb_picture *picture;
    uint8_t *ring;    // of each texel: 0 if visible, else its distance from one that is, or UNREACHED
    sb_indices queue; // ring after ring
} bleeding;

static void add_color(color_sum *sum, sb_rgba color) {
    *sum = (color_sum){sum->r + color.r, sum->g + color.g, sum->b + color.b, sum->count + 1};
}

static sb_rgba clear_mean(color_sum sum) {
    uint64_t count = SB_MAX(sum.count, 1), half = count / 2;
    return (sb_rgba){(uint8_t)((sum.r + half) / count), (uint8_t)((sum.g + half) / count),
                     (uint8_t)((sum.b + half) / count), 0};
}

// Colours a clear texel from its neighbours in the rings before, and queues those that no ring has reached.
static void spread(bleeding *b, uint32_t at) {
    uint32_t width = b->picture->width, x = at % width, y = at / width;
    uint8_t ring = b->ring[at];
    color_sum sum = {0};
    for (uint32_t row = y ? y - 1 : 0; row <= y + 1 && row < b->picture->height; row++)
        for (uint32_t column = x ? x - 1 : 0; column <= x + 1 && column < width; column++) {
            uint32_t other = row * width + column;
            if (b->ring[other] < ring) {
                add_color(&sum, b->picture->texels[other]);
            } else if (b->ring[other] == UNREACHED && ring < BLEED_RINGS) {
                b->ring[other] = (uint8_t)(ring + 1);
                SB_PUSH(b->arena, &b->queue, other);
            }
        }
    if (ring)
        b->picture->texels[at] = clear_mean(sum);
}

// Visible texels with a clear one beside, above or below them. A clear one across a corner implies such a texel nearby.
static void spread_from_edges(bleeding *b) {
    size_t width = b->picture->width, height = b->picture->height;
    uint8_t *edges = sb_alloc_raw(b->arena, width, 1);
    for (size_t y = 0; y < height; y++) {
        const uint8_t *row = b->ring + y * width, *above = y ? row - width : row;
        const uint8_t *below = y + 1 < height ? row + width : row;
#pragma omp simd
        for (size_t x = 0; x < width; x++) // each end sees a texel of another row, which only costs a look
            edges[x] = (row[x] == 0) & ((*(row + x - 1) | row[x + 1] | above[x] | below[x]) != 0);
        for (const uint8_t *edge = edges; (edge = memchr(edge, 1, (size_t)(edges + width - edge))); edge++)
            spread(b, (uint32_t)(y * width + (size_t)(edge - edges)));
    }
}

// Gives each texel its first ring, and returns the sum of the visible ones.
static color_sum find_visible(bleeding *b) {
    size_t width = b->picture->width;
    color_sum all = {0};
    for (uint32_t y = 0; y < b->picture->height; y++) {
        const sb_rgba *row = sb_picture_row(b->picture, y);
        uint8_t *ring = b->ring + y * width;
        uint32_t red = 0, green = 0, blue = 0, count = 0;
#pragma omp simd reduction(+ : red, green, blue, count)
        for (size_t x = 0; x < width; x++) {
            uint32_t bits = sb_texel_bits(&row[x]), visible = bits >> 24 != 0;
            ring[x] = visible ? 0 : UNREACHED;
            bits &= -visible;
            red += bits & 255;
            green += bits >> 8 & 255;
            blue += bits >> 16 & 255;
            count += visible;
        }
        all = (color_sum){all.r + red, all.g + green, all.b + blue, all.count + count};
    }
    return all;
}

static void fill_clear(sb_picture *picture, sb_rgba color) {
    sb_rgba *texels = picture->texels;
    size_t area = sb_picture_area(picture);
    uint32_t fill = sb_texel_bits(&color);
#pragma omp simd
    for (size_t i = 0; i < area; i++) {
        uint32_t bits = sb_texel_bits(&texels[i]);
        sb_set_texel(&texels[i], bits >> 24 ? bits : fill);
    }
}

void sb_picture_bleed(sb_arena *arena, sb_picture *picture) {
    bleeding b = {.arena = sb_arena_child(arena), .picture = picture};
    b.ring = SB_NEW(b.arena, uint8_t, sb_picture_area(picture) + 2) + 1; // with a visible texel beyond each end
    fill_clear(picture, clear_mean(find_visible(&b)));
    spread_from_edges(&b);
    for (uint32_t i = 0; i < b.queue.count; i++)
        spread(&b, b.queue.at[i]);
    sb_arena_free(b.arena);
}

// ---- Mipmaps

// The share of `index` in the texel that covers from 2 * `at`. An odd side spreads over three, so nothing is skipped.
static uint32_t share_of(uint32_t side, uint32_t at, uint32_t index) {
    uint32_t half = side / 2;
    if (side == 1 || side % 2 == 0)
        return index < SB_MIN(side, 2);
    return index == 0 ? half - at : index == 1 ? half : at + 1;
}

static sb_rgba average_at(const sb_picture *from, uint32_t x, uint32_t y) {
    uint64_t r = 0, g = 0, b = 0, a = 0, total = 0;
    for (uint32_t down = 0; down < 3 && share_of(from->height, y, down); down++)
        for (uint32_t across = 0; across < 3 && share_of(from->width, x, across); across++) {
            uint64_t share = (uint64_t)share_of(from->height, y, down) * share_of(from->width, x, across);
            sb_rgba texel = from->texels[(size_t)(2 * y + down) * from->width + (size_t)2 * x + across];
            r += share * texel.r;
            g += share * texel.g;
            b += share * texel.b;
            a += share * texel.a;
            total += share;
        }
    total = SB_MAX(total, 1);
    uint64_t half = total / 2;
    return (sb_rgba){(uint8_t)((r + half) / total), (uint8_t)((g + half) / total), (uint8_t)((b + half) / total),
                     (uint8_t)((a + half) / total)};
}

// What average_at() gives where both sides are even. Two channels are summed at once in each word.
static void halve_rows(const sb_rgba *upper, const sb_rgba *lower, sb_rgba *to, size_t count) {
    const uint32_t lanes = 0x00ff00ff, rounding = 0x00020002;
#pragma omp simd
    for (size_t x = 0; x < count; x++) {
        uint32_t a = sb_texel_bits(&upper[2 * x]), b = sb_texel_bits(&upper[2 * x + 1]);
        uint32_t c = sb_texel_bits(&lower[2 * x]), d = sb_texel_bits(&lower[2 * x + 1]);
        uint32_t even = (a & lanes) + (b & lanes) + (c & lanes) + (d & lanes) + rounding;
        uint32_t odd = (a >> 8 & lanes) + (b >> 8 & lanes) + (c >> 8 & lanes) + (d >> 8 & lanes) + rounding;
        sb_set_texel(&to[x], (even >> 2 & lanes) | (odd >> 2 & lanes) << 8);
    }
}

sb_picture sb_picture_halve(sb_arena *arena, const sb_picture *picture) {
    sb_picture half = {.width = SB_MAX(picture->width / 2, 1), .height = SB_MAX(picture->height / 2, 1)};
    sb_rgba *to = half.texels = sb_alloc_raw(arena, sb_picture_area(&half), sizeof(sb_rgba));
    for (uint32_t y = 0; y < half.height; y++, to += half.width) {
        if (picture->width % 2 == 0 && picture->height % 2 == 0)
            halve_rows(sb_picture_row(picture, 2 * y), sb_picture_row(picture, 2 * y + 1), to, half.width);
        else
            for (uint32_t x = 0; x < half.width; x++)
                to[x] = average_at(picture, x, y);
    }
    return half;
}
