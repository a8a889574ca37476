// Takes the sites of an asset's cells out of it, for storing.
#pragma once

#include "scene/stored_world.h"

// The main asset of `scene` has a `cutting`. The result is made in the scene's arena, and leaves the scene unusable.
sb_stored_world sb_split_world(sb_scene *scene);
