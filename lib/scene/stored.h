// Where an asset in memory differs from the same asset in a package or in glTF `extras`. Those have no field for a
// signal's role, and hold the clicks of clicks.h as the metadata `click` and `click.way`.
#pragma once

#include "scene/scene.h"

// Completes an asset that has just been decoded, and need not be valid. Its arrays are edited in place.
void sb_asset_from_stored(sb_arena *arena, sb_asset *asset);
// One of a valid asset's nodes, as it is to be encoded.
sb_node sb_node_to_stored(sb_arena *arena, const sb_asset *asset, const sb_node *node);
