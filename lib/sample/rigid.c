#include "sample/rigid.h"

#include "analysis/error_bounds.h"
#include "base/number.h"
#include "runtime/expanded.h"

#define EXACT_M 1e-4 // an error that is not worth a word

void sb_copy_drivers(sb_builder *builder, uint32_t from, uint32_t to, bool (*wanted)(sb_channel channel)) {
    for (uint32_t d = 0, count = builder->asset.drivers.count; d < count; d++) {
        sb_driver driver = builder->asset.drivers.at[d];
        if (driver.node != from || !wanted(driver.channel))
            continue;
        driver.node = to;
        driver.group = SB_NONE;
        SB_PUSH(builder->arena, &builder->asset.drivers, driver);
    }
}

static bool node_deforms(const sb_scene *scene, const sb_node *node) {
    return node->mesh != SB_NONE && sb_mesh_deforms(&scene->meshes.at[node->mesh]);
}

static bool asset_deforms(const sb_scene *scene, const sb_asset *asset) {
    SB_EACH (const sb_node, node, asset->nodes)
        if (node_deforms(scene, node))
            return true;
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->channel == SB_CHANNEL_MORPH)
            return true;
    return false;
}

static void drop_morph_drivers(sb_asset *asset) {
    uint32_t kept = 0;
    SB_EACH (const sb_driver, driver, asset->drivers)
        if (driver->channel != SB_CHANNEL_MORPH)
            asset->drivers.at[kept++] = *driver;
    asset->drivers.count = kept;
}

static void split_skins(sb_builder *builder, const sb_model *model, const char *file, sb_diags *diags) {
    for (uint32_t n = 0, count = builder->asset.nodes.count; n < count; n++) {
        const sb_node node = builder->asset.nodes.at[n];
        double error_m =
            node.joints.count && node_deforms(builder->scene, &node) ? sb_split_skin(builder, model, n) : 0;
        builder->asset.nodes.at[n].joints.count = 0;
        if (error_m > EXACT_M)
            sb_lose(diags, SB_DIAG_APPROXIMATED, sb_in_file(file), node.name, "skin",
                    "its skin becomes rigid parts, which are up to %s m out where faces follow several bones",
                    sb_number_digits(error_m, 2).at);
    }
}

static void replace_morphs(sb_builder *builder, const sb_node_bounds *bounds, uint32_t most_states, const char *file,
                           sb_diags *diags) {
    for (uint32_t n = 0, count = builder->asset.nodes.count; n < count; n++) {
        uint32_t states;
        if (!node_deforms(builder->scene, &builder->asset.nodes.at[n]))
            continue;
        double error_m = sb_morphs_to_states(builder, n, most_states, &states) * bounds[n].stretch;
        if (error_m > EXACT_M)
            sb_lose(diags, SB_DIAG_APPROXIMATED, sb_in_file(file), builder->asset.nodes.at[n].name, "morph targets",
                    "its morph targets become %u states, which are up to %s m out", states,
                    sb_number_digits(error_m, 2).at);
    }
    drop_morph_drivers(&builder->asset);
}

const sb_scene *sb_make_rigid(sb_arena *arena, const sb_scene *scene, uint32_t most_states, const char *file,
                              sb_diags *diags) {
    bool any = false;
    SB_EACH (const sb_asset, asset, scene->assets)
        any |= asset_deforms(scene, asset);
    if (!any)
        return scene;
    const sb_scene *before = sb_scene_copy(arena, scene); // numbered as the copy is
    sb_scene *copy = sb_scene_copy(arena, scene);
    for (uint32_t a = 0; a < copy->assets.count; a++) {
        if (!asset_deforms(before, &before->assets.at[a]))
            continue;
        const sb_model *model = sb_model_new(arena, before, a, diags);
        if (!model)
            return NULL;
        sb_builder builder = sb_builder_edit(copy, a);
        split_skins(&builder, model, file, diags);
        sb_builder_finish(&builder);
    }
    sb_node_bounds **bounds = sb_scene_bounds(arena, copy, NULL);
    for (uint32_t a = 0; a < copy->assets.count; a++) {
        if (!asset_deforms(before, &before->assets.at[a]))
            continue;
        sb_builder builder = sb_builder_edit(copy, a);
        replace_morphs(&builder, bounds[a], most_states, file, diags);
        sb_builder_finish(&builder);
    }
    return copy;
}
