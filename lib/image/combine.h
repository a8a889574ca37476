// Making one picture out of a material's several.
#pragma once

#include "image/image.h"

// A small picture of one colour.
sb_picture sb_picture_filled(sb_arena *arena, sb_rgba color);

// Multiplies each texel, in linear light, by an sRGB colour and by `strength`, and makes it opaque.
void sb_picture_emit(sb_picture *picture, const float color[3], double strength);

// Multiplies each texel's colour, as it is stored.
void sb_picture_tint(sb_picture *picture, const float tint[3]);

// Gives each texel its hue at full strength, and its brightness as alpha. Blending that over black gives what adding
// the texel would, and so does adding it.
void sb_picture_make_glow(sb_picture *picture);

// The colours of one picture with the alpha of another, at the larger width and height of the two. With
// `grey_is_alpha`, a mask that is wholly opaque gives its brightness instead.
sb_picture sb_picture_with_alpha(sb_arena *arena, const sb_picture *colors, const sb_picture *mask, bool grey_is_alpha);

// `base` times `tint`, plus `light`, with the alpha of `base`; likewise at the larger size.
sb_picture sb_picture_lit(sb_arena *arena, const sb_picture *base, sb_vec3 tint, const sb_picture *light);

// Stretches either picture, or both, to the larger width and height of the two.
void sb_pictures_match(sb_arena *arena, sb_picture *a, sb_picture *b);
// Paints a picture as sb_paint describes. `masks` is of the same size.
void sb_picture_paint(sb_picture *picture, const sb_picture *masks, const sb_paint *paint);
