// A model's images on the GPU, with mipmaps.
#pragma once

#include "scene/scene.h"
#include "simplay/gl.h"

typedef struct texture {
    GLuint name;         // 0 if the image could not be decoded
    sb_alpha_mode alpha; // the alpha mode that its texels need
    bool compressed;     // it was uploaded block-compressed
} texture;

// One for each of the scene's images. A damaged one gets a warning about `file`, and its faces are drawn untextured.
texture *textures_upload(sb_arena *arena, const opengl *gl, const sb_scene *scene, const char *file, sb_diags *diags);
