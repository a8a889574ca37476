// Makes the scene's materials out of the game's shaders and their textures.
#pragma once

#include "formats/homeworld/ship.h"

#define SB_LIMIT_SHIP_TEXELS 1000000000U // in the maps that are made for one ship

typedef struct sb_hw_shader {
    sb_alpha_mode alpha_mode;
    bool painted;      // it takes the team's colours
    bool colored_glow; // the glow texture is the light itself; otherwise its green is how much the hull shines
    bool double_sided;
    bool invisible;
} sb_hw_shader;

sb_hw_shader sb_hw_shader_named(const char *name);

typedef enum sb_hw_component { SB_HW_RED, SB_HW_GREEN, SB_HW_BLUE, SB_HW_ALPHA, SB_HW_INVERSE_ALPHA } sb_hw_component;

// One component of an image. With no image it is 1 everywhere.
typedef struct sb_hw_mask {
    const sb_image *image;
    sb_hw_component component;
} sb_hw_mask;

// Any image may be NULL. They are not in the scene, and the same one must have the same address in every surface.
typedef struct sb_hw_surface {
    const char *name;
    sb_location where;
    sb_hw_shader shader;
    float color[3];
    const sb_image *diffuse, *glow, *normal;
    sb_hw_mask team, stripe; // 0 where the hull has that colour
    sb_hw_mask opacity;      // for a shader that has any; with no image it is the alpha of `diffuse`
} sb_hw_surface;

SB_NEVER_NULL sb_hw_maps *sb_hw_maps_new(sb_arena *arena);
// The maps that take two images to make are only noted, so that their size is known before any is begun.
uint32_t sb_hw_add_material(sb_hw_ship *ship, const sb_hw_surface *surface);
// Makes those, and gives them to their materials. Returns false past the limit.
bool sb_hw_make_maps(sb_hw_ship *ship);
