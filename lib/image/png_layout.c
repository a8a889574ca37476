#include "image/png_layout.h"

#include <string.h>

enum { SIGNATURE_SIZE = 8, DEPTH_AT = 24, TYPE_AT = 25, INTERLACE_AT = 28 };
enum { INDEXED = 1, COLOR = 2, WITH_ALPHA = 4 }; // the bits of the colour type

static bool has_chunk(sb_bytes png, const char *name) {
    sb_reader in = sb_reader_of(png);
    sb_seek(&in, SIGNATURE_SIZE);
    for (const uint8_t *head; (head = sb_take(&in, 2, 4));) {
        if (memcmp(head + 4, name, 4) == 0)
            return true;
        sb_take(&in, (size_t)head[0] << 24 | (size_t)head[1] << 16 | (size_t)head[2] << 8 | head[3], 1);
        sb_take(&in, 1, 4);
    }
    return false;
}

sb_png_layout sb_png_layout_of(sb_bytes png) {
    if (png.count <= INTERLACE_AT)
        return (sb_png_layout){0};
    return (sb_png_layout){.depth = png.at[DEPTH_AT],
                           .grey = !(png.at[TYPE_AT] & COLOR),
                           .indexed = png.at[TYPE_AT] & INDEXED,
                           .interlaced = png.at[INTERLACE_AT],
                           .has_alpha_channel = png.at[TYPE_AT] & WITH_ALPHA,
                           .has_transparency = has_chunk(png, "tRNS")};
}
