// The scene's colours are sRGB; glTF and Blender keep linear light. Both are clamped to 0..1.
#pragma once

#include "base/geometry.h"

static inline double sb_linear_of_srgb(double srgb) {
    srgb = sb_clamp(srgb, 0, 1);
    return srgb <= 0.04045 ? srgb / 12.92 : pow((srgb + 0.055) / 1.055, 2.4);
}

// White stays exactly white.
static inline double sb_srgb_of_linear(double linear) {
    linear = sb_clamp(linear, 0, 1);
    return linear == 1 ? 1 : linear <= 0.0031308 ? linear * 12.92 : 1.055 * pow(linear, 1 / 2.4) - 0.055;
}
