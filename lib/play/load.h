// Loading an asset for a player, where day and night apply to every asset.
#pragma once

#include "base/diag.h"
#include "simbake/runtime.h"

// As sb_model_load(), but the model is freed with `arena`, and has the input `darkness` even if it reads none.
sb_model *sb_play_load(sb_arena *arena, const sb_package *package, uint32_t asset, sb_diags *diags);
