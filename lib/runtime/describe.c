// What simbake/runtime.h tells a host of a model's scene.
#include "runtime/expanded.h"

sb_model_info sb_model_describe(const sb_model *model) {
    const sb_scene *scene = sb_model_scene(model);
    sb_model_counts counts = sb_model_count(model);
    return (sb_model_info){
        .meshes = scene->meshes.count,
        .materials = scene->materials.count,
        .images = scene->images.count,
        .sounds = scene->sounds.count,
        .placements = counts.placed_assets,
        .voices = counts.emitters,
        .interior = sb_model_asset(model)->interior,
        .measures_camera = sb_model_measures_camera(model),
        .has_machines = sb_model_has_machines(model),
    };
}

sb_node_info sb_model_describe_node(const sb_model *model, uint32_t node) {
    sb_placed_node at = sb_model_placed_node(model, node);
    return (sb_node_info){
        .mesh = at.node->mesh,
        .placement = at.owner.id,
        .asset = at.owner.placement ? at.owner.placement->asset : SB_NONE,
        .near_m = at.node->near_m,
        .far_m = at.node->far_m,
    };
}

bool sb_model_view(const sb_model *model, uint32_t index, sb_viewpoint *view) {
    for (sb_placed_asset placed = {0}; sb_model_next_asset(model, &placed); index -= placed.asset->views.count) {
        if (index >= placed.asset->views.count)
            continue;
        const sb_view *own = &placed.asset->views.at[index];
        *view = (sb_viewpoint){.name = own->name,
                               .node = sb_node_id(&placed, own->node),
                               .fov_y_rad = own->fov_y_rad,
                               .half_width_m = own->half_width_m,
                               .half_height_m = own->half_height_m,
                               .aspect = own->aspect};
        return true;
    }
    return false;
}

static sb_alpha_mode image_alpha(const sb_model *model, uint32_t image, const sb_alpha_mode *given) {
    if (image == SB_NONE)
        return SB_ALPHA_OPAQUE;
    sb_alpha_mode alpha = given ? given[image] : sb_model_scene(model)->images.at[image].alpha;
    return alpha == SB_ALPHA_AUTO ? SB_ALPHA_BLEND : alpha;
}

sb_alpha_mode sb_model_alpha(const sb_model *model, const sb_material *material, const sb_alpha_mode *image_alphas) {
    sb_alpha_mode day = image_alpha(model, material->image, image_alphas);
    sb_alpha_mode night = image_alpha(model, material->night_image, image_alphas);
    sb_alpha_mode of_texels = SB_MAX(day, night);
    if (of_texels == SB_ALPHA_MASK && material->night_image != SB_NONE && material->night_image != material->image)
        of_texels = SB_ALPHA_BLEND; // the cross-fade is translucent where only one image has a hole
    return sb_material_alpha(material, of_texels);
}
