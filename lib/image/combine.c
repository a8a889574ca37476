#include "image/combine.h"

#include "base/color.h"

sb_picture sb_picture_filled(sb_arena *arena, sb_rgba color) {
    enum { SIDE = 4 }; // one block, for a simulator that compresses its textures
    sb_picture picture = {.width = SIDE, .height = SIDE, .texels = SB_NEW(arena, sb_rgba, (size_t)SIDE * SIDE)};
    for (size_t i = 0; i < sb_picture_area(&picture); i++)
        picture.texels[i] = color;
    return picture;
}

void sb_picture_emit(sb_picture *picture, const float color[3], double strength) {
    uint8_t emitted[3][256];
    for (size_t c = 0; c < 3; c++)
        for (size_t value = 0; value < 256; value++)
            emitted[c][value] = (uint8_t)lround(255 * sb_srgb_of_linear(sb_linear_of_srgb((double)value / 255) *
                                                                        sb_linear_of_srgb(color[c]) * strength));
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++)
        *t = (sb_rgba){emitted[0][t->r], emitted[1][t->g], emitted[2][t->b], 255};
}

void sb_picture_tint(sb_picture *picture, const float tint[3]) {
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++)
        *t = (sb_rgba){(uint8_t)lrintf(t->r * tint[0]), (uint8_t)lrintf(t->g * tint[1]),
                       (uint8_t)lrintf(t->b * tint[2]), t->a};
}

void sb_picture_make_glow(sb_picture *picture) {
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++) {
        unsigned most = SB_MAX(t->r, SB_MAX(t->g, t->b)), scale = most ? (255U << 16) / most : 0;
        *t = (sb_rgba){(uint8_t)((t->r * scale + 0x8000) >> 16), (uint8_t)((t->g * scale + 0x8000) >> 16),
                       (uint8_t)((t->b * scale + 0x8000) >> 16), (uint8_t)((t->a * most + 127) / 255)};
    }
}

// The texel that covers texel (x, y) of `whole`, which is at least as large.
static sb_rgba texel_under(const sb_picture *picture, const sb_picture *whole, size_t x, size_t y) {
    return picture->texels[y * picture->height / whole->height * picture->width + x * picture->width / whole->width];
}

static sb_picture large_enough_for(sb_arena *arena, const sb_picture *a, const sb_picture *b) {
    sb_picture out = {.width = SB_MAX(a->width, b->width), .height = SB_MAX(a->height, b->height)};
    out.texels = sb_alloc_raw(arena, sb_picture_area(&out), sizeof *out.texels);
    return out;
}

static void stretch(sb_arena *arena, sb_picture *picture, const sb_picture *other) {
    if (picture->width >= other->width && picture->height >= other->height)
        return;
    sb_picture out = large_enough_for(arena, picture, other);
    for (size_t y = 0; y < out.height; y++)
        for (size_t x = 0; x < out.width; x++)
            out.texels[y * out.width + x] = texel_under(picture, &out, x, y);
    *picture = out;
}

void sb_pictures_match(sb_arena *arena, sb_picture *a, sb_picture *b) {
    stretch(arena, a, b);
    stretch(arena, b, a);
}

sb_picture sb_picture_with_alpha(sb_arena *arena, const sb_picture *colors, const sb_picture *mask,
                                 bool grey_is_alpha) {
    sb_picture out = large_enough_for(arena, colors, mask);
    bool by_brightness = grey_is_alpha && sb_picture_alpha(mask) == SB_ALPHA_OPAQUE;
    for (size_t y = 0; y < out.height; y++) {
        for (size_t x = 0; x < out.width; x++) {
            sb_rgba texel = texel_under(colors, &out, x, y), cover = texel_under(mask, &out, x, y);
            texel.a = by_brightness ? (uint8_t)((cover.r + cover.g + cover.b + 1) / 3) : cover.a;
            out.texels[y * out.width + x] = texel;
        }
    }
    return out;
}

static uint8_t lit(uint8_t base, double tint, uint8_t light) {
    return (uint8_t)fmin(base * tint + light + 0.5, 255);
}

sb_picture sb_picture_lit(sb_arena *arena, const sb_picture *base, sb_vec3 tint, const sb_picture *light) {
    sb_picture out = large_enough_for(arena, base, light);
    for (size_t y = 0; y < out.height; y++) {
        for (size_t x = 0; x < out.width; x++) {
            sb_rgba b = texel_under(base, &out, x, y), l = texel_under(light, &out, x, y);
            out.texels[y * out.width + x] =
                (sb_rgba){lit(b.r, tint.x, l.r), lit(b.g, tint.y, l.g), lit(b.b, tint.z, l.b), b.a};
        }
    }
    return out;
}

static uint8_t painted(uint8_t base, sb_rgba mask, float team, float stripe) {
    float color = team + (0.5F - team) * (float)mask.r / 255;
    color = stripe + (color - stripe) * (float)mask.g / 255;
    return (uint8_t)lrintf(base < 128 ? 2 * (float)base * color : 255 - 2 * (float)(255 - base) * (1 - color));
}

void sb_picture_paint(sb_picture *picture, const sb_picture *masks, const sb_paint *paint) {
    for (size_t i = 0; i < sb_picture_area(picture); i++) {
        sb_rgba *t = &picture->texels[i], mask = masks->texels[i];
        if (mask.r < 255 || mask.g < 255)
            *t = (sb_rgba){painted(t->r, mask, paint->team[0], paint->stripe[0]),
                           painted(t->g, mask, paint->team[1], paint->stripe[1]),
                           painted(t->b, mask, paint->team[2], paint->stripe[2]), t->a};
    }
}
