// What an asset costs to play, by which a report tells what baking saved.
#pragma once

#include "scene/scene.h"

sb_costs sb_asset_costs(sb_arena *arena, const sb_scene *scene, uint32_t index);
