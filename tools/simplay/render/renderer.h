// Draws a world, and loads of it what it draws. This folder is what a host needs in order to show a package.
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
    bool waits;      // for all that it shows; otherwise what is not loaded yet is left out
    double upload_s; // how long it may spend on taking in what has been loaded
} look;

typedef struct frame_counts {
    uint64_t triangles;
    uint32_t meshes, culled, draw_calls;
    uint32_t textures, compressed_textures;
    size_t bytes;     // of what is loaded
    uint32_t missing; // cells, meshes and images that the frame lacks
    bool loading;     // there is work for another frame, even if nothing moves
} frame_counts;

// What it holds is freed with `arena`, which must go before the world does. It keeps cells, meshes and textures within
// `budget_bytes`. `diags` later gets what is damaged in `file`, and any shader that fails to compile.
renderer *renderer_new(sb_arena *arena, const opengl *gl, sb_world *world, size_t budget_bytes, const char *file,
                       sb_diags *diags);

// The camera of the world's instance is at the view's eye. `target` has a depth buffer.
frame_counts renderer_draw(renderer *r, const view *seen, const look *style, const surface *target);

// Picks the node in the middle of `seen`, which should be cropped to one pixel, and the point on it; or SB_NONE. Texels
// that are cut out or more than half transparent are ignored, and so is what is not loaded.
uint32_t renderer_pick(renderer *r, const view *seen, double darkness, sb_vec3 *point);
