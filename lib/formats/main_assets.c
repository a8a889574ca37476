#include "formats/main_assets.h"

#include "base/bytes.h"
#include "base/encoding.h"

static void add_if_main(sb_importer *importer, sb_arena *arena, const char *folder, const char *name, sb_names *found) {
    const char *path = *name ? sb_path_join(arena, folder, name) : folder;
    const sb_format *format = sb_format_to_read(importer, path);
    if (format && format->is_main && format->is_main(importer, path))
        SB_PUSH(arena, found, name);
}

sb_names sb_main_assets(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names) {
    sb_names found = {0};
    sb_map tried = {.arena = arena};
    for (uint32_t i = 0; i < names->count; i++) {
        const char *parent = sb_path_folder(arena, names->at[i]);
        if (sb_map_get(&tried, sb_str_of(parent)) == SB_NONE)
            add_if_main(importer, arena, folder, parent, &found);
        sb_map_put(&tried, sb_str_of(parent), 1);
        add_if_main(importer, arena, folder, names->at[i], &found);
    }
    sb_names_sort(&found);
    return sb_without_twins(importer, arena, folder, &found);
}

static const char *file_of_asset(sb_importer *importer, sb_arena *arena, const char *folder, const char *name) {
    const char *path = sb_path_normal(arena, sb_path_join(arena, folder, name));
    const char *main_files = sb_format_to_read(importer, path)->main_files;
    sb_str file;
    for (sb_str rest = sb_str_of(main_files ? main_files : ""); rest.size;) {
        sb_str_cut(&rest, ' ', &file);
        const char *found = sb_files_find(importer->files, path, file);
        if (found)
            return sb_path_join(arena, name, sb_path_name(found));
    }
    return name;
}

sb_names sb_main_asset_files(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names) {
    sb_names found = sb_main_assets(importer, arena, folder, names);
    for (uint32_t i = 0; i < found.count; i++)
        found.at[i] = file_of_asset(importer, arena, folder, found.at[i]);
    return found;
}

// ---- Choosing one

static sb_names all_assets(sb_importer *importer, const char *folder, const sb_names *names) {
    sb_names assets = {0};
    for (uint32_t i = 0; i < names->count; i++)
        if (sb_format_to_read(importer, sb_path_join(importer->arena, folder, names->at[i])))
            SB_PUSH(importer->arena, &assets, names->at[i]);
    return assets;
}

// Reads an asset, and adds the other files that it uses to `parts`. Returns false if it proves to be no asset.
static bool note_parts(const sb_importer *outer, const char *path, sb_map *parts) {
    sb_arena *scratch = sb_arena_child(outer->arena);
    sb_files files = sb_files_on(scratch, outer->files->disk);
    sb_importer importer =
        sb_importer_for(sb_scene_new(scratch), scratch, &files, outer->options, sb_diags_in(scratch));
    bool is_asset = sb_import_asset(&importer, path, SB_NOWHERE) != SB_NONE || !sb_says_not_an_asset(importer.diags);
    for (uint32_t i = 0; i < files.read.count; i++)
        if (strcmp(files.read.at[i], path) != 0)
            sb_map_put(parts, sb_str_of(files.read.at[i]), 1);
    sb_arena_free(scratch);
    return is_asset;
}

// Only reading tells which assets are parts of others. A collection of many is not read, since it has no one answer.
static sb_names outermost(sb_importer *importer, const char *folder, sb_names assets) {
    enum { MOST_READ = 100 };
    if (assets.count < 2 || assets.count > MOST_READ)
        return assets;
    sb_map parts = {.arena = importer->arena};
    for (uint32_t i = 0; i < assets.count; i++) {
        const char *path = sb_path_join(importer->arena, folder, assets.at[i]);
        if (sb_map_get(&parts, sb_str_of(path)) == SB_NONE && !note_parts(importer, path, &parts))
            sb_map_put(&parts, sb_str_of(path), 1);
    }
    sb_names kept = {0};
    for (uint32_t i = 0; i < assets.count; i++)
        if (sb_map_get(&parts, sb_str_of(sb_path_join(importer->arena, folder, assets.at[i]))) == SB_NONE)
            SB_PUSH(importer->arena, &kept, assets.at[i]);
    return kept;
}

sb_names sb_asset_choices(sb_importer *importer, const char *folder, const sb_names *names) {
    sb_names mains = sb_main_assets(importer, importer->arena, folder, names);
    if (mains.count)
        return mains;
    sb_names assets = all_assets(importer, folder, names);
    return outermost(importer, folder, sb_without_twins(importer, importer->arena, folder, &assets));
}

static sb_str folded_from_slash(sb_arena *arena, const char *path) {
    return sb_str_of(sb_sprintf(arena, "/%s", sb_name_fold(arena, sb_str_of(sb_path_normal(arena, path)))));
}

// Those whose paths end in the parts of `wanted`; or the one that is nothing else.
static sb_names matching(sb_arena *arena, const char *folder, sb_names assets, const char *wanted) {
    sb_str end = folded_from_slash(arena, wanted);
    sb_names found = {0};
    for (uint32_t i = 0; i < assets.count; i++) {
        if (sb_str_equal(folded_from_slash(arena, assets.at[i]), end))
            return (sb_names){.at = &assets.at[i], .count = 1};
        if (sb_str_ends_nocase(folded_from_slash(arena, sb_path_join(arena, folder, assets.at[i])), end.at))
            SB_PUSH(arena, &found, assets.at[i]);
    }
    return found;
}

static const char *listed(sb_arena *arena, sb_names assets) {
    enum { MOST_BYTES = 600 };
    sb_writer out = {.arena = arena};
    uint32_t i = 0;
    for (; i < assets.count && out.bytes.count < MOST_BYTES; i++)
        sb_print(&out, "%s'%.200s'", i ? ", " : "", assets.at[i]);
    if (i < assets.count)
        sb_print(&out, " and %u more", assets.count - i);
    return sb_writer_text(&out);
}

const char *sb_choose_asset(sb_importer *importer, const char *folder, const sb_names *names, const char *wanted) {
    sb_arena *arena = importer->arena;
    sb_names choices =
        wanted ? sb_main_assets(importer, arena, folder, names) : sb_asset_choices(importer, folder, names);
    sb_names found = wanted ? matching(arena, folder, choices, wanted) : choices;
    if (wanted && !found.count) {
        sb_names assets = all_assets(importer, folder, names);
        choices = choices.count ? choices : sb_without_twins(importer, arena, folder, &assets);
        found = matching(arena, folder, assets, wanted);
    }
    if (found.count == 1)
        return *found.at[0] ? sb_path_join(arena, folder, found.at[0]) : folder;

    sb_location where = sb_in_file(*folder ? folder : ".");
    if (found.count)
        sb_fail(importer->diags, SB_DIAG_USAGE, where, "pick one of %u assets with --asset: %s", found.count,
                listed(arena, found));
    else if (wanted && choices.count)
        sb_fail(importer->diags, SB_DIAG_UNKNOWN_NAME, where, "there is no asset '%.100s' here, only %s", wanted,
                listed(arena, choices));
    else
        sb_fail(importer->diags, SB_DIAG_NOT_AN_ASSET, where, "there is no asset here that can be read");
    return NULL;
}
