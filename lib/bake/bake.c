#include "bake/bake.h"

void sb_bake(sb_scene *scene, const sb_bake_plan *plan, sb_diags *diags) {
    (void)scene;
    if (plan->lod_levels || plan->textures != SB_TEXTURES_KEEP)
        sb_warn(diags, SB_DIAG_UNSUPPORTED, SB_NOWHERE, "the baker has no passes; the scene is written as it is");
}
