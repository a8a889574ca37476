#include "formats/package/package_format.h"

// `--asset` is about the user's own file; a package that another file places gives its first asset.
static uint32_t choose_asset(sb_importer *importer, const sb_package *package, const char *path) {
    bool is_users = importer->open_files.count == 1;
    const char *wanted = is_users ? importer->options->asset : NULL;
    uint32_t count = sb_package_asset_count(package), asset = wanted ? sb_package_find_asset(package, wanted) : 0;
    if (asset == SB_NONE)
        sb_fail(importer->diags, SB_DIAG_UNKNOWN_NAME, sb_in_file(path),
                "the package has no asset '%s'; `simbake info` lists them", wanted);
    else if (!wanted && count > 1)
        sb_note(importer->diags, SB_DIAG_USAGE, sb_in_file(path), "this is '%s', the first of %u assets%s",
                sb_package_asset_name(package, 0), count, is_users ? "; --asset picks another" : "");
    return asset;
}

static uint32_t read_package(sb_importer *importer, const char *path) {
    sb_arena *scratch = sb_arena_child(importer->arena);
    const sb_scene *scene = NULL;
    sb_bytes bytes;
    sb_package *package = NULL;
    if (sb_import_bytes(importer, scratch, path, &bytes))
        package = sb_package_in(scratch, bytes, path, importer->diags);
    if (package) {
        uint32_t asset = choose_asset(importer, package, path);
        if (asset != SB_NONE)
            scene = sb_package_unpack(importer->scene->arena, package, asset, importer->diags);
    }
    sb_arena_free(scratch);
    return scene ? sb_scene_copy_asset(importer->scene, scene, scene->entries.at[0].asset) : SB_NONE;
}

static bool write_package(sb_exporter *exporter) {
    sb_export_main(exporter, sb_package_build(exporter->arena, exporter->scene, NULL, exporter->options));
    return true;
}

const sb_format sb_format_package = {
    .name = "package",
    .title = "simbake package, for simplay and the runtime library",
    .extensions = "sbpk",
    .read = read_package,
    .write = write_package,
    .bake = SB_BAKE_PACKAGE,
    .shading = SB_SHADING_FULL,
    .deforms = true,
};
