#include "budget.h"

enum {
    LEAST_SIDE = 16,
    USUAL_SIDE = 1024, // of an image whose size the package does not tell
};

holdings holdings_new(sb_arena *arena, const opengl *gl, sb_world *world, size_t budget_bytes) {
    const sb_model *model = sb_world_model(world);
    return (holdings){.world = world,
                      .meshes = meshes_new(arena, model),
                      .images = textures_new(arena, gl, model),
                      .budget_bytes = budget_bytes,
                      .most_side = (uint32_t)gl->largest_texture};
}

// The GPU may have a copy of each mesh.
size_t holdings_geometry_bytes(const holdings *held) {
    return 2 * sb_world_bytes(held->world);
}

size_t holdings_bytes(const holdings *held) {
    return holdings_geometry_bytes(held) + held->images.bytes;
}

// ---- The size of images

uint32_t budget_side(const holdings *held, uint32_t image) {
    const sb_image *stored = sb_model_image(held->images.model, image);
    return stored->width ? SB_MIN(SB_MAX(stored->width, stored->height), held->most_side) : held->most_side;
}

// Mipmaps add a third.
static double bytes_within(const holdings *held, uint32_t image, uint32_t most_side) {
    const sb_image *stored = sb_model_image(held->images.model, image);
    uint32_t width = stored->width ? stored->width : USUAL_SIDE, height = stored->width ? stored->height : USUAL_SIDE;
    while (SB_MAX(width, height) > most_side) {
        width = SB_MAX(width / 2, 1);
        height = SB_MAX(height / 2, 1);
    }
    return (double)width * height * (held->images.of_image[image].compressed ? 1 : 4) * 4 / 3;
}

size_t budget_image_bytes(const holdings *held, uint32_t image) {
    return (size_t)bytes_within(held, image, held->most_side);
}

static double frame_bytes(const holdings *held, uint32_t most_side) {
    double bytes = 0;
    SB_EACH (const uint32_t, image, held->images.drawn)
        bytes += bytes_within(held, *image, most_side);
    return bytes;
}

// Geometry can be freed for images, but only down to what is in view, so they count on half the budget at least. They
// grow again only with room to spare, or the size would go back and forth.
bool budget_fit_images(holdings *held) {
    double room = (double)(held->budget_bytes - SB_MIN(holdings_geometry_bytes(held), held->budget_bytes / 2));
    uint32_t before = held->most_side;
    while (2 * held->most_side <= (uint32_t)held->images.gl->largest_texture &&
           frame_bytes(held, 2 * held->most_side) < 0.75 * room)
        held->most_side *= 2;
    while (held->most_side > LEAST_SIDE && frame_bytes(held, held->most_side) > room)
        held->most_side /= 2;
    return held->most_side < before;
}

// ---- Freeing

static bool free_an_image(textures *all) {
    uint32_t oldest = SB_NONE;
    uint64_t oldest_frame = all->frame;
    for (uint32_t i = 0; i < all->image_count; i++) {
        if (all->of_image[i].texture && all->of_image[i].needed_in < oldest_frame) {
            oldest = i;
            oldest_frame = all->of_image[i].needed_in;
        }
    }
    if (oldest != SB_NONE)
        textures_drop(all, oldest);
    return oldest != SB_NONE;
}

static bool free_geometry(holdings *held) {
    sb_piece piece;
    if (!sb_world_spare(held->world, &piece))
        return false;
    if (piece.kind == SB_PIECE_MESH)
        meshes_forget(&held->meshes, piece.index);
    sb_world_drop(held->world, piece);
    return true;
}

bool budget_free_down_to(holdings *held, size_t bytes) {
    bool freed = false;
    while (holdings_bytes(held) > bytes && free_an_image(&held->images))
        freed = true;
    while (holdings_bytes(held) > bytes && free_geometry(held))
        freed = true;
    return freed;
}
