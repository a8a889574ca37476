// Showing which level of detail each part is.
#pragma once

#include "simbake/base/arena.h"
#include "simbake/runtime.h"

// A colour for each node: grey without a distance range, and from green for the nearest level to red for the fifth.
const sb_rgba *level_tints(sb_arena *arena, const sb_model *model);
