// Splitting vector tracks into drivers of one number each, for the writers that print or sample formulas.
#pragma once

#include "scene/scene.h"

// Returns `scene` if it has no keyed driver. Otherwise returns a copy in `arena` that plays alike, in which a keyed
// move is a move along each axis, and a keyed turn is a quaternion.
const sb_scene *sb_split_tracks(sb_arena *arena, const sb_scene *scene);
