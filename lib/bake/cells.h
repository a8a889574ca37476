// The pass that cuts a world into cells. docs/baking.md describes it.
#pragma once

#include "scene/cells.h"

// Gives a `cutting` to the asset of each entry that has enough sites. It must be the last pass on nodes and meshes.
void sb_bake_cells(sb_scene *scene);
// The same for one asset, with another idea of enough.
void sb_cut_asset(sb_scene *scene, uint32_t index, uint32_t fewest_sites);

// Widens the bounds of the cells of the asset `index`, from their sites' origins to all that those may draw.
void sb_widen_sights(sb_arena *scratch, const sb_scene *scene, uint32_t index, sb_cutting *cutting);
