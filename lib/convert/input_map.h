// The input map: lines such as `light[0] = section > 0` that tie one simulator's inputs to another's.
#pragma once

#include "base/files.h"
#include "builder/scene_build.h"

// Returns a scene in which the options' input map is substituted into the main asset's formulas, so that the baker and
// the writers see only the new inputs. It borrows from `scene`, which is valid. Returns NULL with the reason in
// `diags`.
sb_scene *sb_map_inputs(sb_arena *arena, sb_files *files, const sb_scene *scene, const sb_options *options,
                        sb_diags *diags);
