// What lights a frame and lies behind it: a line's surroundings, an asset's own ambience and lamps, or the player's sun
// and sky.
#pragma once

#include "camera.h"
#include "materials.h"

typedef struct lighting {
    sb_surroundings around; // with the fog as dark as the night makes it
    bool plain;             // `color` is behind everything, in place of a sky
    sb_vec3 color;
} lighting;

// The player's own sun stands at `sun_yaw_rad`. `background` is NULL, or a colour that the user has chosen.
lighting lighting_of(sb_instance *instance, double darkness, double sun_yaw_rad, const sb_vec3 *background);
// Fills in the pass's light, fog and lamps.
void lighting_store(const lighting *light, sb_instance *instance, const view *seen, pass_state *pass);

typedef struct sky {
    sb_arena *arena;
    const opengl *gl;
    sb_diags *diags;
    GLuint programs[2], no_vertices; // without a line's picture, and with one; made when first needed
} sky;

// Fills the picture. `picture` is the texture of the line's background, or 0.
void sky_draw(sky *self, const lighting *light, const view *seen, double darkness, GLuint picture, GLuint sampler);

static inline void store(float out[4], sb_vec3 xyz, double w) {
    sb_vec3_store(out, xyz);
    out[3] = (float)w;
}
