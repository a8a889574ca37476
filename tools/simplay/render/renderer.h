// Draws an instance of a model. This folder is what a host needs in order to show a package.
#pragma once

#include "camera.h"
#include "gl.h"
#include "track.h"

typedef struct renderer renderer;

typedef struct look {
    double darkness;
    double sun_yaw_rad;        // which side the sun is on, as a camera's yaw
    sb_vec3 shadow_centre;     // of the sphere within which the sun casts shadows
    double shadow_radius_m;    // 0 for none
    const sb_vec3 *background; // NULL for the sky
    const track *track;        // NULL, or one to lay under the model
    const sb_rgba *tints;      // NULL, or for each node a colour to draw it in
    uint32_t selected;         // a node to highlight, or SB_NONE
    const char *variant;       // NULL, or the name of the materials' variants to draw
    bool wireframe;
} look;

typedef struct frame_counts {
    uint64_t triangles;
    uint32_t meshes, culled, draw_calls;
    uint32_t textures, compressed_textures;
} frame_counts;

// What it puts on the GPU is freed with `arena`. `diags` later gets damaged images as warnings about `file`, and any
// shader that fails to compile.
renderer *renderer_new(sb_arena *arena, const opengl *gl, const sb_model *model, const char *file, sb_diags *diags);

// `target` has a depth buffer.
frame_counts renderer_draw(renderer *r, sb_instance *instance, const view *seen, const look *style,
                           const surface *target);

// Picks the node in the middle of `seen`, which should be cropped to one pixel, and the point on it; or SB_NONE. Texels
// that are cut out or more than half transparent are ignored.
uint32_t renderer_pick(renderer *r, sb_instance *instance, const view *seen, double darkness, sb_vec3 *point);
