// Where an output stands in a MaSzyna installation, which keeps models, textures and sceneries in a folder each.
#pragma once

#include "formats/format.h"

// These are for sb_format.install. The simulator lower-cases a name, and then opens exactly that.
sb_installed sb_mz_install_model(sb_arena *arena, const char *folder, const char *name);
sb_installed sb_mz_install_scenery(sb_arena *arena, const char *folder, const char *name);

// The part of a folder below the installation's `models`, or NULL if it lies in none. `place` is the same folder as an
// absolute path, or NULL.
const char *sb_mz_below_models(sb_arena *arena, const char *folder, const char *place);
// A `../` for each part of a normal folder.
SB_NEVER_NULL const char *sb_mz_way_up(sb_arena *arena, const char *folder);
