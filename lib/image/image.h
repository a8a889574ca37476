// Images: recognised by their first bytes, and decoded to 8-bit RGBA.
//
// A function that can fail returns NULL on success, and otherwise the reason as a phrase.
#pragma once

#include "base/bytes.h"
#include "simbake/runtime.h"

typedef enum sb_image_kind {
    SB_IMAGE_UNKNOWN,
    SB_IMAGE_PNG,
    SB_IMAGE_JPEG,
    SB_IMAGE_BMP,
    SB_IMAGE_GIF,
    SB_IMAGE_TGA,
    SB_IMAGE_DDS,
    SB_IMAGE_WEBP,
    SB_IMAGE_TIFF,
} sb_image_kind;

typedef struct sb_image_info {
    sb_image_kind kind;
    uint32_t width, height;
    bool may_have_alpha;  // false only if the header shows that every texel is opaque
    bool has_more_frames; // than the first, which is the one that is decoded
    bool is_whole;        // true only if the header shows that the file has all its texels
} sb_image_info;

// Reads the header alone. Refuses a side over SB_LIMIT_IMAGE_SIDE, and a size far beyond what the file could hold.
const char *sb_image_inspect(sb_bytes data, sb_image_info *info);

// How many texels the header claims, which is a measure of the work that the image makes; 0 if it is refused.
uint64_t sb_image_area(sb_bytes data);

// Whether the file is a PNG or JPEG that reaches its end mark with no wrong checksum, and so is fit for other programs.
bool sb_image_is_intact(sb_bytes data);

// Sets `damaged` if the file is cut short or some of its texels are spoilt, and fails if none can be decoded. It
// decodes the file only if its size or its checksums leave a doubt. `info` is the file's.
const char *sb_image_find_damage(sb_arena *arena, sb_bytes data, const sb_image_info *info, bool *damaged);
// The one message about that, for sb_warn_once(); its argument is the image's name.
#define SB_IMAGE_DAMAGED "the image '%s' is cut short or damaged; only a part of it will show"

typedef struct sb_picture {
    uint32_t width, height;
    sb_rgba *texels; // row by row from the top
    bool incomplete; // the file was cut short or damaged; the texels that it lacks are filled in
    bool keyed;      // the colour key cleared some texels, and so all clear ones have been bled into
} sb_picture;

// Decodes an image, turns it the right way up, and applies its colour key. Keyed texels take the colour of their
// neighbours, so that filtering shows no fringe.
const char *sb_image_decode(sb_arena *arena, const sb_image *image, sb_picture *picture);

// The alpha mode that the decoded image would need; SB_ALPHA_AUTO if it cannot be decoded.
sb_alpha_mode sb_image_alpha(sb_arena *arena, const sb_image *image);

// The texels as the file has them: not turned, and with no key applied. `key`, unless NULL, is changed to the colour
// that it stands for in this file: the nearest entry of the palette, if there is one.
const char *sb_image_decode_plain(sb_arena *arena, sb_bytes data, sb_rgba *key, sb_picture *picture);
// Makes of those texels, with that key, what sb_image_decode() gives.
void sb_image_finish(sb_arena *arena, const sb_image *image, sb_rgba key, sb_picture *picture);

#define SB_LIMIT_ANIMATION_TEXELS 268435456U // of all the frames of one image, each counted as at least 256 by 256

typedef struct sb_frame {
    sb_bytes png;
    double length_s;
} sb_frame;
typedef SB_ARRAY(sb_frame) sb_frames;

// Each frame of a GIF as a whole picture. Frames after a damaged one are left out.
const char *sb_gif_frames(sb_arena *arena, sb_bytes data, sb_frames *frames);

// Gives wholly transparent texels the colour of the visible ones near them, or the mean colour if none is near.
void sb_picture_bleed(sb_arena *arena, sb_picture *picture);

// The next mipmap: each side is halved and rounded down, to no less than 1.
sb_picture sb_picture_halve(sb_arena *arena, const sb_picture *picture);

// A texel as one word, red lowest. Loops over words become vector instructions.
#define SB_TEXEL_ALPHA 0xff000000U

static inline uint32_t sb_texel_bits(const sb_rgba *texel) {
    uint32_t bits;
    memcpy(&bits, texel, sizeof bits);
    return bits;
}

static inline void sb_set_texel(sb_rgba *texel, uint32_t bits) {
    memcpy(texel, &bits, sizeof bits);
}

static inline size_t sb_picture_area(const sb_picture *picture) {
    return (size_t)picture->width * picture->height;
}

// The alpha mode that a picture's texels need: SB_ALPHA_OPAQUE, SB_ALPHA_MASK or SB_ALPHA_BLEND.
sb_alpha_mode sb_picture_alpha(const sb_picture *picture);

// Encodes a PNG file, favouring speed, with no more channels than the texels need.
sb_bytes sb_png_encode(sb_arena *arena, const sb_picture *picture);
// The same, but never with a palette, whose nearest entry a colour key would take for itself.
sb_bytes sb_png_encode_unindexed(sb_arena *arena, const sb_picture *picture);
