#include "formats/maszyna/model/model.h"

#include "base/encoding.h"
#include "base/path.h"
#include "builder/mesh.h"
#include "formats/format.h"
#include "formats/maszyna/model/attributes.h"

// ---- Meshes

static uint32_t add_mesh(sb_importer *importer, sb_mesh mesh, const char *name, sb_primitive primitive,
                         sb_material material) {
    sb_scene *scene = importer->scene;
    mesh.name = name;
    sb_mesh_close_part(scene->arena, &mesh, primitive, sb_import_material(importer, material));
    return SB_PUSH(scene->arena, &scene->meshes, mesh);
}

static uint32_t add_spot(sb_importer *importer, const sb_mz_submodel *part, const char *name, sb_vec3 color) {
    sb_material material = sb_material_default();
    sb_mz_paint(&material, color, 0);
    material.name = "spot";
    material.unlit = material.spot = true;
    material.spot_cos_outer = (float)part->spot.cos_falloff;
    material.spot_cos_inner = (float)SB_MAX(part->spot.cos_hotspot, part->spot.cos_falloff);
    sb_mesh mesh = {0};
    SB_PUSH(importer->scene->arena, &mesh.vertices, (sb_vertex){.normal = {0, 0, -1}});
    SB_PUSH(importer->scene->arena, &mesh.indices, 0);
    return add_mesh(importer, mesh, name, SB_POINTS, material);
}

static sb_material material_for(sb_mz_install *install, sb_mz_model *model, uint32_t index) {
    const sb_mz_submodel *part = &model->submodels.list.at[index];
    sb_material material = sb_material_default();
    material.alpha_mode = SB_ALPHA_OPAQUE;
    material.name = part->type == SB_MZ_STARS ? "stars" : "colored";
    material.unlit = part->type == SB_MZ_STARS;
    if (material.unlit)
        return material;
    if (part->map) {
        const sb_mz_surface *surface = sb_mz_surface_named(install, model->folders, part->map, part->where);
        sb_mz_cover(&material, surface, part->pass);
        if (!isnan(surface->self_illum))
            model->thresholds.at[index] = surface->self_illum;
    } else if (part->skin) {
        // Skins are applied by replacing materials, so those of the two passes must differ even without a texture.
        material.name = sb_sprintf(install->arena, "skin %u", part->skin);
        material.skin = part->skin;
        material.alpha_mode = part->pass == SB_MZ_CUT_OUT ? SB_ALPHA_OPAQUE : SB_ALPHA_AUTO;
        SB_PUSH(install->arena, &model->skinned, index);
    }
    sb_mz_paint(&material, part->diffuse, model->thresholds.at[index] > 0 ? part->glow : 0);
    return material;
}

// ---- Nodes

static bool is_out_of_season(const sb_options *options, const char *name) {
    static const char *const seasons[] = {"spring", "summer", "autumn", "winter"};
    const char *season = sb_option_get(options, "season");
    sb_str text = sb_str_of(name);
    for (size_t i = 0; season && strcmp(season, "none") != 0 && i < SB_COUNT(seasons); i++)
        if (sb_str_starts_nocase(text, seasons[i]) &&
            sb_str_is_nocase(sb_str_skip(text, strlen(seasons[i])), "_variant"))
            return strcmp(season, seasons[i]) != 0;
    return false;
}

static sb_node node_for(sb_mz_install *install, sb_mz_model *model, uint32_t index) {
    sb_importer *importer = install->importer;
    const sb_mz_submodel *part = &model->submodels.list.at[index];
    sb_node node = {
        .name = sb_copy(importer->scene->arena, part->name),
        .parent = part->parent,
        .mesh = SB_NONE,
        .rest = part->matrix,
        .hidden = part->min_m >= part->max_m || is_out_of_season(importer->options, part->name),
        .state = SB_NONE,
        .inside_out = part->mesh.indices.count > 0,
    };
    if (part->min_m < part->max_m) {
        node.near_m = part->min_m;
        node.far_m = part->max_m;
    }
    model->thresholds.at[index] = part->self_illum;
    if (part->type == SB_MZ_SPOT)
        node.mesh = add_spot(importer, part, node.name, part->diffuse);
    else if (part->mesh.indices.count)
        node.mesh = add_mesh(importer, part->mesh, node.name, part->primitive, material_for(install, model, index));
    if (part->type == SB_MZ_TEXT)
        sb_warn_once(importer->diags, SB_DIAG_UNSUPPORTED, part->where,
                     "a text submodel is not typeset; its glyphs stay where they are");
    sb_mz_attributes_store(install->importer->scene->arena, &node.metadata, part);
    node.metadata.capacity = 0; // every use of the model shares this array
    return node;
}

// A billboard keeps only its origin. Its rest transform cancels its ancestors' rotations, so that it stands upright
// even where no camera is known.
static void stand_billboards(sb_arena *scratch, sb_mz_model *model) {
    sb_affine *world = sb_alloc_raw(scratch, model->nodes.count, sizeof *world), inverse;
    for (uint32_t i = 0; i < model->nodes.count; i++) {
        sb_node *node = &model->nodes.at[i];
        sb_affine above = node->parent == SB_NONE ? SB_AFFINE_IDENTITY : world[node->parent];
        if (model->submodels.list.at[i].anim == SB_MZ_ANIM_BILLBOARD) {
            node->facing = SB_FACING_UPRIGHT;
            if (sb_affine_invert(&above, &inverse))
                node->rest = (sb_affine){inverse.x, inverse.y, inverse.z, node->rest.origin};
        }
        world[i] = sb_affine_mul(&above, &node->rest);
    }
}

static uint32_t find_numbered(const sb_mz_model *model, const char *prefix, uint32_t digit) {
    char name[16];
    size_t size = strlen(prefix);
    memcpy(name, prefix, size + 1);
    name[size] = (char)('0' + digit);
    return sb_mz_submodel_find(&model->submodels, (sb_str){name, size + 1});
}

static void find_lights(sb_mz_model *model) {
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++) {
        model->lit[i][0] = find_numbered(model, "light_on0", i);
        model->lit[i][1] = find_numbered(model, "lighton_0", i);
        model->unlit[i][0] = find_numbered(model, "light_off0", i);
        model->unlit[i][1] = find_numbered(model, "lightoff_0", i);
    }
    // A submodel whose name starts with this, in this letter case, is hidden until a light shows it.
    for (uint32_t node = 0; node < model->nodes.count; node++) {
        bool stays_hidden = strncmp(model->nodes.at[node].name, "Light_On", strlen("Light_On")) == 0;
        for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
            stays_hidden &= model->lit[i][0] != node;
        model->nodes.at[node].hidden |= stays_hidden;
    }
}

bool sb_mz_model_has_light(const sb_mz_model *model, uint32_t light) {
    const uint32_t *lit = model->lit[light], *unlit = model->unlit[light];
    return lit[0] != SB_NONE || lit[1] != SB_NONE || unlit[0] != SB_NONE || unlit[1] != SB_NONE;
}

sb_affine sb_mz_model_rest(const sb_mz_model *model, uint32_t submodel) {
    sb_affine rest = SB_AFFINE_IDENTITY;
    for (uint32_t node = submodel; node != SB_NONE; node = model->nodes.at[node].parent)
        rest = sb_affine_mul(&model->nodes.at[node].rest, &rest);
    return rest;
}

sb_mz_model *sb_mz_model_new(sb_mz_install *install, const char *name, sb_mz_folders folders) {
    sb_mz_model *model = SB_NEW(install->arena, sb_mz_model, 1);
    *model = (sb_mz_model){.name = name, .folders = folders, .submodels = sb_mz_submodels_new(install->arena)};
    find_lights(model);
    return model;
}

sb_mz_model *sb_mz_model_read(sb_mz_install *install, const char *path, sb_mz_folders folders) {
    sb_mz_model *model =
        sb_mz_model_new(install, sb_name_decode(install->arena, sb_path_stem(path), SB_MZ_CODE_PAGE), folders);
    if (!(sb_has_extension(path, "e3d") ? sb_mz_read_e3d : sb_mz_read_t3d)(install, path, &model->submodels))
        return NULL;
    sb_mz_check_age(install, path);

    model->nodes.count = model->submodels.list.count;
    model->nodes.at = SB_NEW(install->arena, sb_node, model->nodes.count);
    model->thresholds.count = model->nodes.count;
    model->thresholds.at = SB_NEW(install->arena, double, model->nodes.count);
    for (uint32_t i = 0; i < model->nodes.count; i++)
        model->nodes.at[i] = node_for(install, model, i);
    stand_billboards(install->arena, model);
    find_lights(model);
    return model;
}

// ---- Several models as one

static uint32_t append_submodel(sb_mz_model *whole, sb_mz_submodel submodel, sb_node node, double threshold) {
    sb_arena *arena = whole->submodels.arena;
    submodel.parent = node.parent;
    sb_mz_submodel_add(&whole->submodels, submodel);
    SB_PUSH(arena, &whole->thresholds, threshold);
    return SB_PUSH(arena, &whole->nodes, node);
}

uint32_t sb_mz_model_append(sb_mz_install *install, sb_mz_model *whole, const sb_mz_model *part, const char *group) {
    uint32_t root = SB_NONE;
    if (group) {
        sb_node node = {
            .name = group, .parent = SB_NONE, .mesh = SB_NONE, .rest = SB_AFFINE_IDENTITY, .state = SB_NONE};
        root = append_submodel(whole, sb_mz_submodel_default(), node, SB_MZ_NEVER);
    }
    uint32_t first = whole->nodes.count;
    for (uint32_t i = 0; i < part->nodes.count; i++) {
        sb_node node = part->nodes.at[i];
        node.parent = node.parent == SB_NONE ? root : first + node.parent;
        for (uint32_t light = 0; light < SB_MZ_LIGHTS; light++)
            node.hidden |= part->lit[light][0] == i || part->lit[light][1] == i;
        append_submodel(whole, part->submodels.list.at[i], node, part->thresholds.at[i]);
    }
    SB_EACH (const uint32_t, skinned, part->skinned)
        SB_PUSH(install->arena, &whole->skinned, first + *skinned);
    return first;
}

// ---- Uses

static void tint_spots(sb_mz_install *install, sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use) {
    uint32_t *tints = sb_alloc_raw(install->arena, model->nodes.count, sizeof *tints);
    for (uint32_t node = 0; node < model->nodes.count; node++) {
        const sb_mz_submodel *part = &model->submodels.list.at[node];
        uint32_t tint = part->parent == SB_NONE ? SB_NONE : tints[part->parent];
        for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
            if (model->lit[i][0] == node || model->lit[i][1] == node)
                tint = use->lights[i].tint;
        tints[node] = tint;
        sb_vec3 color = {(tint >> 16 & 0xFF) / 255.0, (tint >> 8 & 0xFF) / 255.0, (tint & 0xFF) / 255.0};
        if (tint != SB_NONE && part->type == SB_MZ_SPOT)
            builder->asset.nodes.at[node].mesh = add_spot(install->importer, part, model->nodes.at[node].name, color);
    }
}

static double skin_threshold(const sb_mz_use *use, const sb_mz_submodel *part) {
    return use && part->skin && !part->map ? use->skin_thresholds[part->skin - 1] : 0;
}

static void add_glows(sb_builder *builder, const sb_mz_model *model, const sb_mz_use *use) {
    for (uint32_t i = 0; i < model->nodes.count; i++) {
        const sb_mz_submodel *part = &model->submodels.list.at[i];
        uint32_t mesh = model->nodes.at[i].mesh, node = i;
        if (mesh == SB_NONE || part->type == SB_MZ_SPOT)
            continue;
        if (part->type == SB_MZ_STARS && part->has_children) { // its children stay when the stars go out
            node = sb_add_node(builder, "stars", i);
            builder->asset.nodes.at[node].mesh = mesh;
            builder->asset.nodes.at[i].mesh = SB_NONE;
        }
        sb_mz_add_glow(builder, node, part->type == SB_MZ_STARS ? SB_CHANNEL_VISIBLE : SB_CHANNEL_EMISSION,
                       skin_threshold(use, part) != 0 ? skin_threshold(use, part) : model->thresholds.at[i]);
    }
}

static void flatten(sb_builder *builder, const sb_mz_model *model) {
    for (uint32_t i = 0; i < model->nodes.count; i++) {
        const sb_mz_submodel *part = &model->submodels.list.at[i];
        sb_node *node = &builder->asset.nodes.at[i];
        *node = (sb_node){.name = node->name,
                          .parent = node->parent,
                          .mesh = part->depth <= 1 && part->primitive == SB_TRIANGLES ? node->mesh : SB_NONE,
                          .rest = SB_AFFINE_IDENTITY,
                          .state = SB_NONE};
    }
}

uint32_t sb_mz_model_asset(sb_mz_install *install, const sb_mz_model *model, const sb_mz_use *use) {
    sb_builder builder = sb_builder_begin(install->importer->scene, model->name);
    builder.asset.nodes.at = model->nodes.at;
    builder.asset.nodes.count = model->nodes.count;
    SB_UNSHARE(builder.arena, &builder.asset.nodes);
    if (use->terrain) {
        flatten(&builder, model);
        return sb_builder_finish(&builder);
    }
    tint_spots(install, &builder, model, use);
    sb_mz_add_animations(&builder, model, use);
    sb_mz_add_lights(&builder, model, use);
    add_glows(&builder, model, use);
    return sb_builder_finish(&builder);
}

sb_mz_skins sb_mz_model_skins(sb_mz_install *install, const sb_mz_model *model, const char *names, sb_location where) {
    sb_mz_skins skins = {0};
    if (names && model->skinned.count)
        sb_mz_skins_named(install, model->folders, names, where, skins.at);
    return skins;
}

void sb_mz_use_skins(sb_mz_use *use, const sb_mz_skins *skins) {
    for (uint32_t i = 0; i < SB_MZ_SKINS; i++) {
        double threshold = skins->at[i] ? skins->at[i]->self_illum : NAN;
        use->skin_thresholds[i] = isnan(threshold) ? 0 : threshold > 0 ? threshold : SB_MZ_NEVER;
    }
}

void sb_mz_model_apply_skins(sb_mz_install *install, const sb_mz_model *model, const sb_mz_skins *skins,
                             const sb_mz_use *use, sb_placement *placement) {
    sb_scene *scene = install->importer->scene;
    sb_map done = {.arena = install->arena};
    SB_EACH (const uint32_t, index, model->skinned) {
        const sb_mz_submodel *part = &model->submodels.list.at[*index];
        uint32_t bare = scene->meshes.at[model->nodes.at[*index].mesh].parts.at[0].material;
        if (!skins->at[part->skin - 1] || sb_map_get(&done, SB_KEY(bare)) != SB_NONE)
            continue;
        sb_map_put(&done, SB_KEY(bare), 1);
        sb_material material = scene->materials.at[bare];
        sb_mz_cover(&material, skins->at[part->skin - 1], part->pass);
        if (skin_threshold(use, part) != 0)
            sb_mz_paint(&material, part->diffuse, skin_threshold(use, part) > 0 ? part->glow : 0);
        sb_material_override skin = {bare, sb_import_material(install->importer, material)};
        SB_PUSH(scene->arena, &placement->overrides, skin);
    }
}

void sb_mz_model_wear(sb_mz_install *install, const sb_mz_model *model, const char *names, sb_location where,
                      sb_mz_use *use) {
    sb_scene *scene = install->importer->scene;
    sb_placement placement = {0};
    sb_mz_skins skins = sb_mz_model_skins(install, model, names, where);
    sb_mz_use_skins(use, &skins);
    sb_mz_model_apply_skins(install, model, &skins, use, &placement);
    uint32_t *worn = SB_NEW(install->arena, uint32_t, scene->materials.count); // one more than the replacement
    SB_EACH (const sb_material_override, skin, placement.overrides)
        worn[skin->material] = skin->replacement + 1;
    SB_EACH (const uint32_t, submodel, model->skinned) {
        uint32_t *material = &scene->meshes.at[model->nodes.at[*submodel].mesh].parts.at[0].material;
        if (worn[*material])
            *material = worn[*material] - 1;
    }
}
