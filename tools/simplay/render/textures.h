// A model's images on the GPU, with mipmaps. Equal images are one texture.
#pragma once

#include "gl.h"
#include "simbake/base/hash.h"
#include "simbake/base/map.h"
#include "simbake/media.h"

// An image that is ready to upload. A damaged one has neither texels nor blocks.
typedef struct decoded_image {
    sb_digest content;
    sb_texels *texels;
    sb_blocks blocks; // a view of the image's bytes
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

typedef struct textures {
    sb_arena *arena;
    const opengl *gl;
    const sb_model *model;
    SB_ARRAY(texture) list;
    sb_map by_content;
    uint32_t *of_image;    // for each image, 1 more than its texture's place in the list, or 0 while it has none
    sb_alpha_mode *alphas; // for each image, as sb_model_alpha() takes them
    uint32_t uploaded, compressed;
    size_t bytes;
} textures;

textures textures_new(sb_arena *arena, const opengl *gl, const sb_model *model);
// Returns NULL while the image has not been added.
static inline const texture *textures_find(const textures *all, uint32_t image) {
    return all->of_image[image] ? &all->list.at[all->of_image[image] - 1] : NULL;
}
void textures_add(textures *all, uint32_t image, const decoded_image *decoded);
void textures_drop(textures *all, uint32_t image);
