// The pass that cuts a world into cells. docs/baking.md describes it.
#pragma once

#include "scene/cells.h"

// Gives a `cutting` to the asset of each entry that has enough sites. It must be the last pass on nodes and meshes.
void sb_bake_cells(sb_scene *scene);
// The same for one asset, with another idea of enough.
void sb_cut_asset(sb_scene *scene, uint32_t index, uint32_t fewest_sites);

// Widens the bounds of the cells of the asset `index`, from their sites' origins to all that those may draw.
void sb_widen_sights(sb_arena *scratch, const sb_scene *scene, uint32_t index, sb_cutting *cutting);

// What each site of the asset `index` shows from afar, once its images have been measured.
typedef struct sb_far_looks sb_far_looks;
SB_NEVER_NULL sb_far_looks *sb_far_looks_of(sb_arena *scratch, const sb_scene *scene, uint32_t index);
// Whether the site is solid, and looks the same at all times from anywhere beyond some distance.
bool sb_site_is_still(sb_far_looks *looks, const sb_site *site);
// Gives a stand-in to each cell of such sites, if one can be made small enough. The cells' bounds have been widened.
void sb_add_stand_ins(sb_arena *arena, sb_far_looks *looks, sb_cutting *cutting);
