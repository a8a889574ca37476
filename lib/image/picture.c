// Work on decoded texels.
#include "image/decoder.h"

sb_alpha_mode sb_picture_alpha(const sb_picture *picture) {
    sb_alpha_mode mode = SB_ALPHA_OPAQUE;
    for (const sb_rgba *texel = picture->texels, *end = texel + sb_picture_area(picture); texel < end; texel++) {
        if (texel->a == 255)
            continue;
        if (texel->a)
            return SB_ALPHA_BLEND;
        mode = SB_ALPHA_MASK;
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
    uint32_t width = b->picture->width, height = b->picture->height;
    const uint8_t *ring = b->ring;
    for (uint32_t y = 0, at = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++, at++)
            if (!ring[at] && ((x && ring[at - 1]) || (x + 1 < width && ring[at + 1]) || (y && ring[at - width]) ||
                              (y + 1 < height && ring[at + width])))
                spread(b, at);
}

void sb_picture_bleed(sb_arena *arena, sb_picture *picture) {
    size_t area = sb_picture_area(picture);
    bleeding b = {.arena = sb_arena_child(arena), .picture = picture};
    b.ring = sb_alloc_raw(b.arena, area, 1);
    color_sum visible = {0};
    for (size_t i = 0; i < area; i++) {
        b.ring[i] = picture->texels[i].a ? 0 : UNREACHED;
        if (picture->texels[i].a)
            add_color(&visible, picture->texels[i]);
    }
    sb_rgba mean = clear_mean(visible);
    for (size_t i = 0; i < area; i++)
        if (b.ring[i])
            picture->texels[i] = mean;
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

sb_picture sb_picture_halve(sb_arena *arena, const sb_picture *picture) {
    sb_picture half = {.width = SB_MAX(picture->width / 2, 1), .height = SB_MAX(picture->height / 2, 1)};
    sb_rgba *to = half.texels = sb_alloc_raw(arena, sb_picture_area(&half), sizeof(sb_rgba));
    for (uint32_t y = 0; y < half.height; y++)
        for (uint32_t x = 0; x < half.width; x++)
            *to++ = average_at(picture, x, y);
    return half;
}
