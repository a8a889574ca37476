#include "bake/bake.h"

#include "bake/cells.h"
#include "bake/costs.h"
#include "bake/group_parts.h"
#include "bake/measure_images.h"
#include "bake/passes.h"
#include "bake/textures.h"

static void bake_drivers(sb_scene *scene, const sb_bake_plan *plan, sb_arena *scratch) {
    SB_EACH (sb_asset, asset, scene->assets)
        sb_unshare_subexpressions(asset);
    sb_node_bounds **bounds = sb_scene_bounds(scratch, scene, NULL);
    for (uint32_t a = 0; a < scene->assets.count; a++) {
        sb_baker baker = {.plan = plan,
                          .arena = scene->arena,
                          .scratch = sb_arena_child(scratch),
                          .asset = &scene->assets.at[a],
                          .bounds = bounds[a]};
        sb_classify_drivers(&baker);
        sb_fold_drivers(&baker);
        if (plan->merge)
            sb_share_subexpressions(&baker);
        sb_arena_free(baker.scratch);
    }
}

// Each pass changes what the next must measure, so each gets the scene's bounds anew.
void sb_bake(sb_scene *scene, const sb_bake_plan *plan, sb_diags *diags) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    SB_EACH (sb_asset, asset, scene->assets)
        asset->cutting = NULL;
    SB_EACH (sb_entry, entry, scene->entries)
        entry->unbaked = sb_asset_costs(scratch, scene, entry->asset);
    if (plan->formulas)
        bake_drivers(scene, plan, scratch);
    if (plan->merge)
        sb_merge_nodes(scene, sb_scene_bounds(scratch, scene, NULL), plan->tolerance_m);
    if (plan->lod_levels)
        sb_generate_levels(scene, sb_scene_bounds(scratch, scene, NULL), plan->lod_levels, diags);
    if (plan->group_parts)
        sb_group_parts(scene);
    if (plan->pack_meshes)
        sb_pack_meshes(scene, sb_scene_bounds(scratch, scene, NULL), plan->tolerance_m);
    const sb_alpha_mode *alphas = sb_bake_textures(scene, plan, diags);
    if (plan->measure_images)
        sb_measure_images(scene, alphas, plan->threads);
    if (plan->merge)
        sb_bake_cells(scene);
    SB_EACH (sb_entry, entry, scene->entries)
        entry->baked = sb_asset_costs(scratch, scene, entry->asset);
    sb_arena_free(scratch);
}
