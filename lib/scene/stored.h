// Where an asset in memory differs from the same asset in a package or in glTF `extras`.
#pragma once

#include "scene/scene.h"

// Completes an asset that has just been decoded, before it is validated: each signal gets the role of its name.
void sb_asset_from_stored(sb_asset *asset);
