#include "formats/maszyna/maszyna_format.h"

#include "formats/maszyna/model/model.h"
#include "formats/maszyna/scenery/scenery.h"
#include "formats/maszyna/scenery_write/scenery_write.h"
#include "formats/maszyna/write/folders.h"
#include "formats/maszyna/write/writer.h"

// Reads a model without a scenery. Its lights become inputs.
static uint32_t read_model(sb_importer *importer, const char *path) {
    sb_mz_install install = sb_mz_install_of(importer, path);
    sb_mz_folders folders = {sb_mz_texture_folder(&install, path), install.input_folder};
    const sb_mz_model *model = sb_mz_model_read(&install, path, folders);
    const char *skins = sb_option_get(importer->options, "skin");
    sb_mz_use use = {0};
    if (model && skins)
        sb_mz_model_wear(&install, model, skins, sb_in_file(path), &use);
    for (uint32_t i = 0; i < SB_MZ_LIGHTS; i++)
        use.lights[i] = (sb_mz_light){.supply = SB_MZ_INPUT, .tint = SB_NONE};
    uint32_t asset = model ? sb_mz_model_asset(&install, model, &use) : SB_NONE;
    sb_arena_free(install.arena);
    return asset;
}

static uint32_t read_scenery(sb_importer *importer, const char *path) {
    sb_mz_install install = sb_mz_install_of(importer, path);
    sb_mz_scenery scenery;
    uint32_t asset =
        sb_mz_scenery_read(&install, path, &scenery) ? sb_mz_scenery_build(&install, path, &scenery) : SB_NONE;
    sb_arena_free(install.arena);
    return asset;
}

// The other extensions are those of includes.
static bool is_whole_scenery(sb_importer *importer, const char *path) {
    (void)importer;
    return sb_has_extension(path, "scn");
}

static bool is_scenery_output(const char *path) {
    return sb_has_extension(path, "scn");
}

const sb_format sb_format_t3d = {
    .name = "t3d",
    .title = "MaSzyna model, as text",
    .extensions = "t3d",
    .read = read_model,
    .install = sb_mz_install_model,
    .write = sb_mz_write,
    .bake = SB_BAKE_FORMULAS,
    .options =
        (const sb_format_option[]){
            {"skin", "NAME", "the textures for a model's replaceable skins: one name, or up to four joined by |"},
            {"season", "none|spring|summer|autumn|winter", "picks seasonal submodels and .mat blocks"},
            {"weather", "cloudy|clear|rain|snow", "picks .mat blocks"},
            {NULL},
        },
};

const sb_format sb_format_e3d = {
    .name = "e3d",
    .title = "MaSzyna model, binary",
    .extensions = "e3d",
    .read = read_model,
    .install = sb_mz_install_model,
    .write = sb_mz_write,
    .bake = SB_BAKE_FORMULAS,
};

const sb_format sb_format_scenery = {
    .name = "scn",
    .title = "MaSzyna scenery",
    .extensions = "scn scm inc",
    .read = read_scenery,
    .claims_output = is_scenery_output,
    .install = sb_mz_install_scenery,
    .write = sb_mz_write_world,
    .bake = SB_BAKE_FORMULAS,
    .is_main = is_whole_scenery,
    .root_contents = "models scenery",
    .options =
        (const sb_format_option[]){
            {"track-mesh", "on|off", "whether rails, ballast and road surfaces are generated"},
            {"vehicle", "NAME", "the vehicle that gets its cab and can be driven, or none"},
            {"parameters", "WORDS", "(p1), (p2)... for an include converted on its own, with spaces between"},
            {NULL},
        },
};
