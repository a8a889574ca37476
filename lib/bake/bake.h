// The baker: passes from scene to scene. A baked scene plays like the unbaked one, at any step rate.
#pragma once

#include "base/memo.h"
#include "base/progress.h"
#include "builder/scene_build.h"

typedef struct sb_bake_plan {
    bool formulas;       // classify and bake every driver
    bool merge;          // merge the meshes that never move against each other, share subexpressions, and cut cells
    bool group_parts;    // join each mesh's parts by material
    bool pack_meshes;    // round, weld and order
    bool measure_images; // note each image's size and alpha mode
    uint32_t lod_levels;
    sb_textures textures;
    double tolerance_m; // above 0
    uint32_t threads;
    const sb_memo *memo;         // optional
    const sb_progress *progress; // optional
} sb_bake_plan;

// Rewrites a valid scene, such as sb_scene_copy() makes, into a valid one. Data that it no longer uses may stay in it.
void sb_bake(sb_scene *scene, const sb_bake_plan *plan, sb_diags *diags);

// Whether the baker added this driver to compute a common subexpression, so that the author never wrote it.
bool sb_driver_is_shared(const sb_asset *asset, const sb_driver *driver);
