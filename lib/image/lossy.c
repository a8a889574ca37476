// How much a lossy encoder may lose.
#include "image/encode.h"

#include <math.h>

typedef struct tally {
    uint64_t error, channels;
    bool alpha_differs;
} tally;

static uint32_t squared_gap(uint32_t a, uint32_t b, int shift) {
    int16_t gap = (int16_t)((a >> shift & 255) - (b >> shift & 255));
    return (uint16_t)(gap * gap);
}

// A row's error fits 32 bits, since a side has at most SB_LIMIT_IMAGE_SIDE texels.
static void compare_row(tally *t, const sb_rgba *was, const sb_rgba *is, size_t width, bool shows_clear) {
    uint32_t error = 0, seen = 0, changed = 0, always = shows_clear;
#pragma omp simd reduction(+ : error, seen) reduction(| : changed)
    for (size_t x = 0; x < width; x++) {
        uint32_t a = sb_texel_bits(&was[x]), b = sb_texel_bits(&is[x]), shows = (a >> 24 != 0) | always;
        error += (squared_gap(a, b, 0) + squared_gap(a, b, 8) + squared_gap(a, b, 16)) & -shows;
        seen += shows;
        changed |= a ^ b;
    }
    *t = (tally){t->error + error, t->channels + 3 * (uint64_t)seen, changed & SB_TEXEL_ALPHA};
}

double sb_lossy_error(sb_arena *scratch, const sb_picture *picture, sb_bytes file, bool shows_clear) {
    sb_arena *arena = sb_arena_child(scratch);
    sb_picture copy;
    tally t = {.alpha_differs = sb_image_decode_plain(arena, file, NULL, &copy)};
    for (size_t at = 0; !t.alpha_differs && at < sb_picture_area(picture); at += picture->width)
        compare_row(&t, picture->texels + at, copy.texels + at, picture->width, shows_clear);
    sb_arena_free(arena);
    return t.alpha_differs ? HUGE_VAL : (double)t.error / (double)SB_MAX(t.channels, 1);
}

static uint8_t rounded(uint8_t channel) {
    return (uint8_t)SB_MIN((channel + 4) & ~7, 255);
}

sb_picture sb_picture_rounded(sb_arena *arena, const sb_picture *picture) {
    sb_picture copy = *picture;
    copy.texels = sb_clone(arena, picture->texels, sb_picture_area(picture), sizeof(sb_rgba));
    for (sb_rgba *t = copy.texels, *end = t + sb_picture_area(picture); t < end; t++)
        *t = (sb_rgba){rounded(t->r), rounded(t->g), rounded(t->b), t->a};
    return copy;
}

sb_bytes sb_faithful_jpeg(sb_arena *arena, const sb_picture *picture) {
    static const struct {
        int quality;
        bool full_color;
    } rungs[] = {{75, false}, {85, false}, {85, true}, {92, true}, {97, true}};
    sb_bytes found = {0};
    for (size_t i = 0; i < SB_COUNT(rungs) && !found.count; i++) {
        sb_arena *scratch = sb_arena_child(arena);
        sb_bytes file = sb_jpeg_encode(scratch, picture, rungs[i].quality, rungs[i].full_color);
        if (sb_lossy_error(scratch, picture, file, true) <= SB_FAITHFUL_ERROR)
            found = sb_bytes_of(sb_clone(arena, file.at, file.count, 1), file.count);
        sb_arena_free(scratch);
    }
    return found;
}
