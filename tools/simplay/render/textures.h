// A model's images on the GPU, with mipmaps. Equal images are one texture.
#pragma once

#include "gl.h"
#include "simbake/base/hash.h"
#include "simbake/base/map.h"
#include "simbake/media.h"

// An image that is ready to upload. A damaged one has neither mipmaps nor blocks.
typedef struct decoded_image {
    sb_digest content;
    SB_ARRAY(sb_texels) mipmaps; // from the largest
    sb_blocks blocks;            // a view of the image's bytes
    sb_alpha_mode alpha;
} decoded_image;

// This calls no OpenGL, so any thread may. The result holds while `arena` and the image do.
decoded_image image_decode(sb_arena *arena, const opengl *gl, const sb_image *image, uint32_t most_side);

typedef struct texture {
    sb_arena *arena;
    GLuint name; // 0 for a damaged image, whose faces are drawn untextured
    uint32_t users;
    size_t bytes;
    bool compressed;
} texture;

typedef struct image_state {
    uint32_t texture;   // 1 more than its place in the list, or 0 while it has none
    uint32_t most_side; // within which it was decoded
    bool compressed;
    uint64_t drawn_in, needed_in; // the last frame that drew it, and the last that also had it near
} image_state;

typedef struct textures {
    sb_arena *arena;
    const opengl *gl;
    const sb_model *model;
    SB_ARRAY(texture) list;
    sb_map by_content;
    uint32_t image_count;
    image_state *of_image;
    sb_alpha_mode *alphas; // for each image, as sb_model_alpha() takes them
    uint64_t frame;
    sb_indices drawn; // the images that this frame has asked for, each once
    uint32_t uploaded, compressed;
    size_t bytes;
} textures;

textures textures_new(sb_arena *arena, const opengl *gl, const sb_model *model);
void textures_begin_frame(textures *all);
// Notes that the frame draws the image. Returns NULL while it has not been added.
const texture *textures_use(textures *all, uint32_t image);
// Replaces any texture that the image has. Returns false if it is damaged.
bool textures_add(textures *all, uint32_t image, const decoded_image *decoded, uint32_t most_side);
void textures_drop(textures *all, uint32_t image);
