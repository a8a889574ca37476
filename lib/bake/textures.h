// The texture profiles of packages. docs/textures.md says what each promises.
#pragma once

#include "bake/bake.h"

// Re-encodes the scene's images as `plan->textures` asks. Indices and sizes stay as they are, and so does each alpha
// mode, unless block compression rounds off an alpha that was nearly 0 or 255. The result is the same on any number of
// threads. Returns each image's alpha mode where that came to light, and otherwise SB_ALPHA_AUTO.
const sb_alpha_mode *sb_bake_textures(sb_scene *scene, const sb_bake_plan *plan, sb_diags *diags);
