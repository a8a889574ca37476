// Brings to the GPU what a frame needs.
#pragma once

#include "meshes.h"
#include "textures.h"

typedef struct stream {
    sb_arena *arena;
    const sb_model *model;
    const char *file;
    sb_diags *diags;
    meshes meshes;
    textures images;
} stream;

// A damaged image gets a warning about `file`.
stream *stream_new(sb_arena *arena, const opengl *gl, const sb_model *model, const char *file, sb_diags *diags);
void stream_fetch(stream *self, const sb_indices *images);
