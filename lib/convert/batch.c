#include "convert/batch.h"

#include "base/path.h"
#include "base/progress.h"
#include "base/unicode.h"

bool sb_sources_add(sb_addon *addon, const char *path, sb_sources *sources, sb_diags *diags) {
    sb_files *files = &addon->files;
    sb_arena *arena = files->arena;
    if (!(path = sb_addon_add(addon, path, diags)))
        return false;
    if (files->disk->kind(files->disk, path) != SB_FILE_FOLDER) {
        SB_PUSH(arena, sources, (sb_source_file){.path = path, .name = sb_path_name(path)});
        return true;
    }
    path = sb_path_normal(arena, path);
    sb_names below = sb_addon_list(addon, path, NULL, diags);
    sb_importer importer = sb_importer_for(sb_scene_new(arena), arena, files, &(sb_options){0}, NULL);
    below = sb_without_twins(&importer, arena, path, &below);
    for (uint32_t i = 0; i < below.count; i++)
        SB_PUSH(
            arena, sources,
            (sb_source_file){.path = sb_path_join(arena, path, below.at[i]), .name = below.at[i], .optional = true});
    return !sb_diags_tally(diags, SB_ERROR);
}

typedef struct batch {
    sb_importer importer;
    sb_map names;
    sb_diags *diags;
    uint32_t skipped;
} batch;

static bool add_entry(batch *b, const sb_source_file *source, uint32_t asset) {
    sb_scene *scene = b->importer.scene;
    const char *name = sb_utf8_repair(scene->arena, sb_str_of(source->name));
    uint32_t *earlier = sb_map_slot(&b->names, sb_str_of(name));
    if (*earlier == SB_NONE)
        *earlier = SB_PUSH(scene->arena, &scene->entries, (sb_entry){name, asset});
    return scene->entries.at[*earlier].asset == asset ||
           sb_fail(b->diags, SB_DIAG_DUPLICATE, sb_in_file(source->path),
                   "another asset is called '%s' too; give a folder that holds both", name);
}

static bool read_source(batch *b, const sb_source_file *source) {
    sb_importer *importer = &b->importer;
    sb_arena *scratch = sb_arena_child(importer->arena);
    importer->diags = sb_diags_in(scratch);
    bool read = true;
    // A package in the folder is most likely an earlier build of this same pack.
    if (!source->optional || (sb_format_to_read(importer, source->path) && !sb_has_extension(source->path, "sbpk"))) {
        uint32_t asset = sb_import_asset(importer, source->path, SB_NOWHERE);
        if (source->optional && sb_says_not_an_asset(importer->diags)) {
            b->skipped++;
        } else {
            sb_diags_merge(b->diags, importer->diags);
            read = asset != SB_NONE && !sb_diags_tally(importer->diags, SB_ERROR) && add_entry(b, source, asset);
        }
    }
    sb_arena_free(scratch);
    return read;
}

sb_scene *sb_read_all(sb_arena *arena, sb_files *files, const sb_sources *sources, const sb_options *options,
                      uint32_t *skipped, sb_diags *diags) {
    sb_options filled = sb_options_filled(options);
    if (!sb_options_check(&filled, diags))
        return NULL;
    files->encoding = filled.encoding ? filled.encoding : files->encoding;
    sb_scene *scene = sb_scene_new(arena);
    sb_arena *scratch = sb_arena_child(arena);
    batch b = {
        .importer = sb_importer_for(scene, scratch, files, &filled, NULL), .names.arena = scratch, .diags = diags};
    bool read = true;
    filled.progress = NULL; // the sources are counted here, and their parts are not
    for (uint32_t i = 0; i < sources->count; i++) {
        sb_progress_tell(options ? options->progress : NULL, "reading", sources->at[i].name, i, sources->count);
        read &= read_source(&b, &sources->at[i]);
    }
    *skipped = b.skipped;
    if (read && !scene->entries.count)
        read = sb_fail(diags, SB_DIAG_NOT_AN_ASSET, SB_NOWHERE, "none of these files is an asset");
    read = read && sb_check_scene(scratch, scene, NULL, "reader", diags);
    sb_arena_free(scratch);
    return read ? scene : NULL;
}
