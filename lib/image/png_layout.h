// How a PNG file stores its texels, for writers whose readers take only some of the ways.
#pragma once

#include "base/bytes.h"

typedef struct sb_png_layout {
    uint8_t depth; // in bits
    bool grey, indexed, interlaced;
    bool has_alpha_channel;
    bool has_transparency; // a tRNS chunk: a palette's alphas, or else one transparent colour
} sb_png_layout;

// All false for a file that is cut short before its header ends.
sb_png_layout sb_png_layout_of(sb_bytes png);
