// A moment of a run, as a scene with no behaviour.
#pragma once

#include "runtime/expanded.h"

// Returns one asset, with every placement expanded, names and hierarchy kept, and whatever is not shown left out.
// Texture shifts, colours, material overrides and deformations are baked into copies of the meshes and materials. It
// borrows from the instance's scene.
SB_NEVER_NULL sb_scene *sb_scene_still(sb_arena *parent, sb_instance *instance);
