// The textures inside a .hod, made into image files.
#pragma once

#include "base/bytes.h"
#include "image/blocks.h"

typedef struct sb_hod_texture {
    const char *name;
    char format[5];
    size_t offset;    // of its chunk
    bool upside_down; // as in Remastered files, whose v runs up the picture
    uint32_t width, height, level_count;
    sb_bytes levels[SB_BLOCKS_MAX_LEVELS];
    sb_image images[2]; // once made: with its alpha, and without
} sb_hod_texture;

// `in` is the payload of an LMIP chunk. The texels are taken from `pool`, or if that is NULL from the chunk.
sb_hod_texture sb_hod_take_texture(sb_arena *arena, sb_reader in, sb_reader *pool);

// NULL if the texture is empty, cut short or of an unknown kind. An `opaque` image loses its alpha, so that no later
// stage takes a hull's masks for transparency.
const sb_image *sb_hod_texture_image(sb_arena *arena, sb_hod_texture *texture, bool opaque);
