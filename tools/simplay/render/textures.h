// A model's images on the GPU, with mipmaps.
#pragma once

#include "gl.h"
#include "simbake/runtime.h"

// Each array has an item for each image.
typedef struct textures {
    GLuint *names;                 // 0 if the image could not be decoded
    sb_alpha_mode *alphas;         // that its texels need
    uint32_t uploaded, compressed; // how many are on the GPU, and how many of those in blocks
} textures;

// A damaged image gets a warning about `file`, and its faces are drawn untextured.
textures textures_upload(sb_arena *arena, const opengl *gl, const sb_model *model, const char *file, sb_diags *diags);
