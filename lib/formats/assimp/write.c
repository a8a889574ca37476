// The glTF writer makes a GLB file, and the helper turns that into the format.
#include "formats/assimp/assimp_format.h"

#include "base/path.h"
#include "builder/scene_build.h"
#include "formats/helper/run.h"
#include "formats/spelling.h"

// ---- What does not survive

static void report_material(sb_exporter *exporter, const sb_material *material, const char *node, bool bare) {
    const struct {
        bool has;
        const char *feature, *outcome;
    } rows[] = {
        {bare && (material->image != SB_NONE || sb_length(sb_vec3_load(material->emissive)) > 0 ||
                  material->color[0] + material->color[1] + material->color[2] + material->color[3] < 4),
         "material", "STL holds only the shape"},
        {!bare && material->night_image != SB_NONE && material->night_image != material->image, "night texture",
         "only the day texture is written"},
        {!bare && material->alpha_mode == SB_ALPHA_ADD, "additive blending",
         "the glow becomes an ordinary blended face"},
        {!bare && material->glow_half_distance_m > 0, "glow fading", "the glow no longer fades with distance"},
        {material->spot, "light cones", "the point of light is seen from every side, if at all"},
        {material->double_sided, "two-sided faces", "whether backs are drawn is up to the program that opens the file"},
    };
    for (size_t i = 0; i < SB_COUNT(rows); i++)
        if (rows[i].has)
            sb_lose(exporter->diags, SB_DIAG_DROPPED, sb_in_file(exporter->path), node, rows[i].feature, "%s",
                    rows[i].outcome);
}

static void report_driver(sb_exporter *exporter, const sb_asset *asset, const sb_driver *driver) {
    if (driver->node == SB_NONE)
        return;
    const char *node = asset->nodes.at[driver->node].name, *channel = sb_channel_name(driver->channel);
    if (sb_channel_moves(driver->channel) || sb_channels[driver->channel].kind == SB_AFFECTS_VISIBILITY)
        sb_lose(exporter->diags, SB_DIAG_APPROXIMATED, sb_in_file(exporter->path), node, "formula",
                "the file holds keyframes of a run, and not the formulas");
    else
        sb_lose(exporter->diags, SB_DIAG_DROPPED, sb_in_file(exporter->path), node, channel,
                "only motion and visibility are animated; the %s is not", channel);
}

static void report_losses(sb_exporter *exporter, bool bare) {
    const sb_scene *scene = exporter->scene;
    sb_location where = sb_in_file(exporter->path);
    SB_EACH (const sb_asset, asset, scene->assets) {
        SB_EACH (const sb_driver, driver, asset->drivers)
            report_driver(exporter, asset, driver);
        SB_EACH (const sb_emitter, emitter, asset->emitters)
            sb_lose(exporter->diags, SB_DIAG_DROPPED, where, asset->nodes.at[emitter->node].name, "sound",
                    "the format holds no sound");
        for (uint32_t i = 0; i < asset->views.count && sb_has_extension(exporter->path, "obj stl"); i++)
            sb_lose(exporter->diags, SB_DIAG_DROPPED, where, asset->nodes.at[asset->views.at[i].node].name, "view",
                    "the format holds no camera");
        SB_EACH (const sb_node, node, asset->nodes) {
            if (node->near_m > 0 || node->far_m > 0)
                sb_lose(exporter->diags, SB_DIAG_DROPPED, where, node->name, "distance range",
                        "only the nearest level is shown");
            if (node->facing)
                sb_lose(exporter->diags, SB_DIAG_DROPPED, where, node->name, "billboard",
                        "it no longer faces the camera");
            if (bare && node->mesh != SB_NONE && scene->meshes.at[node->mesh].colors.count)
                sb_lose(exporter->diags, SB_DIAG_DROPPED, where, node->name, "vertex colours",
                        "STL holds only the shape");
            for (uint32_t p = 0; node->mesh != SB_NONE && p < scene->meshes.at[node->mesh].parts.count; p++)
                report_material(exporter, &scene->materials.at[scene->meshes.at[node->mesh].parts.at[p].material],
                                node->name, bare);
        }
    }
}

// ---- Writing

// Side files are named after the main one, and a space would split that name in an OBJ file.
static const char *plain_name(sb_arena *arena, const char *path) {
    return sb_sprintf(arena, "%s.%s", sb_distinct_name(arena, sb_path_stem(path)),
                      sb_str_lower(arena, sb_str_of(sb_path_extension(path))));
}

static bool collect(sb_exporter *exporter, sb_assimp_job *job, const char *folder, const char *main_name) {
    sb_names names;
    job->problem = sb_os_list(job->arena, folder, &names);
    for (uint32_t i = 0; !job->problem && i < names.count; i++) {
        sb_bytes bytes = {0};
        job->problem = sb_os_read(exporter->arena, sb_path_join(job->arena, folder, names.at[i]), &bytes);
        if (strcmp(names.at[i], main_name) == 0)
            sb_export_main(exporter, bytes);
        else
            sb_export_beside(exporter, names.at[i], bytes);
    }
    return !job->problem;
}

static bool from_glb(sb_exporter *exporter, sb_assimp_job *job, sb_bytes glb, const char *format) {
    const char *folder = sb_path_join(job->arena, job->folder, "out"),
               *name = plain_name(job->arena, sb_export_namesake(exporter));
    const char *words[] = {"write", sb_assimp_give(job, "source.glb", glb), sb_path_join(job->arena, folder, name),
                           format};
    return words[1] && !(job->problem = sb_os_make_folder(job->arena, folder)) &&
           sb_assimp_run(job, &(sb_names){.at = words, .count = SB_COUNT(words)}) &&
           collect(exporter, job, folder, name);
}

// STL holds only the shape. No image is then converted, and Assimp does not go through all the nodes for each material.
static const sb_scene *shapes_of(sb_arena *arena, const sb_scene *scene) {
    sb_scene *bare = sb_scene_copy(arena, scene);
    SB_EACH (sb_material, material, bare->materials)
        *material = sb_material_default();
    SB_EACH (sb_mesh, mesh, bare->meshes) {
        SB_UNSHARE(arena, &mesh->parts);
        SB_EACH (sb_part, part, mesh->parts)
            part->material = 0;
    }
    return bare;
}

bool sb_assimp_write(sb_exporter *exporter, const char *format) {
    if (sb_has_extension(exporter->path, "obj stl") && !sb_export_afford_every_copy(exporter))
        return false;
    // Assimp misreads animation pointers, and runs several clips together.
    static const sb_option plain[] = {
        {"clips", "run"}, {"pointers", "off"}, {"compress", "none"}, {"instancing", "off"}, {"webp", "off"}};
    sb_options options = *exporter->options;
    SB_ARRAY(sb_option) all = {(sb_option *)options.options, (uint32_t)options.option_count, 0};
    memcpy(SB_EXTEND(exporter->arena, &all, SB_COUNT(plain)), plain, sizeof plain);
    options.options = all.at;
    options.option_count = all.count;
    options.textures = SB_TEXTURES_KEEP;
    options.texture_folder = NULL; // the helper gets only the one file, so the images must be inside it

    sb_exporter as_glb = *exporter;
    bool is_stl = sb_has_extension(exporter->path, "stl");
    as_glb.scene = is_stl ? shapes_of(exporter->arena, exporter->scene) : exporter->scene;
    as_glb.options = &options;
    as_glb.path = sb_sprintf(exporter->arena, "%s.glb", exporter->path);
    as_glb.diags = sb_diags_in(exporter->arena);
    bool made = sb_format_named("gltf")->write(&as_glb);
    // Its notes are about a glTF file, which the user never sees.
    for (uint32_t i = 0; i < sb_diags_count(as_glb.diags); i++)
        if (sb_diags_get(as_glb.diags, i)->severity != SB_NOTE)
            sb_diags_add(exporter->diags, sb_diags_get(as_glb.diags, i));
    if (!made)
        return false;
    report_losses(exporter, is_stl);

    sb_assimp_job job;
    bool done = sb_assimp_begin(&job, exporter->arena, exporter->options) &&
                from_glb(exporter, &job, as_glb.outputs.at[0].bytes, format);
    if (!done)
        sb_fail(exporter->diags, SB_DIAG_CANNOT_WRITE, sb_in_file(exporter->path), "%s", job.problem);
    sb_arena_free(job.arena);
    return done;
}
