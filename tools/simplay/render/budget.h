// What the renderer holds of a world, and how that is kept within a budget of memory.
#pragma once

#include "meshes.h"
#include "simbake/world.h"
#include "textures.h"

typedef struct holdings {
    sb_world *world;
    meshes meshes;
    textures images;
    size_t budget_bytes;
    uint32_t most_side; // to which images are reduced
} holdings;

holdings holdings_new(sb_arena *arena, const opengl *gl, sb_world *world, size_t budget_bytes);
size_t holdings_bytes(const holdings *held);
// Of those, the bytes of cells and meshes.
size_t holdings_geometry_bytes(const holdings *held);

// The longest side that the image's texture should have, and about how many bytes it then takes.
uint32_t budget_side(const holdings *held, uint32_t image);
size_t budget_image_bytes(const holdings *held, uint32_t image);

// Sets `most_side` so that the images of this frame fit. Returns whether it has had to reduce it.
bool budget_fit_images(holdings *held);
// Frees images that this frame has no use for, and then what the last survey could spare, the longest unused first,
// until at most `bytes` are held. Returns whether it freed any.
bool budget_free_down_to(holdings *held, size_t bytes);
