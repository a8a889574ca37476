#include "formats/openbve/train/side_files.h"

#include "base/path.h"
#include "base/text.h"
#include "base/walk.h"
#include "formats/openbve/common/paths.h"

// Sounds have default names when there is no sound.cfg, and a plugin keeps its settings and libraries beside it.
static bool is_found_by_name(const char *name) {
    sb_str stem = sb_path_stem(name);
    return sb_has_extension(name, "cfg ini dll wav") ||
           (sb_str_is_nocase(stem, "train") && sb_has_extension(name, "txt png bmp gif jpg")) ||
           (sb_str_among_nocase(stem, "panel panel.animated sound", ' ') && sb_has_extension(name, "xml"));
}

static void add_found_by_name(sb_importer *importer, const char *folder, sb_names *paths) {
    const sb_disk *disk = importer->files->disk;
    sb_names names = {0};
    disk->list(disk, importer->arena, folder, &names);
    for (uint32_t i = 0; i < names.count; i++) {
        const char *path = sb_path_join(importer->arena, folder, names.at[i]);
        if (*names.at[i] != '.' && is_found_by_name(names.at[i]) && disk->kind(disk, path) == SB_FILE_PLAIN)
            SB_PUSH(importer->arena, paths, path);
    }
}

// ats.cfg holds one path. Some authors add comments, or the plugin's manual after it. Returns NULL if there is none.
static const char *find_plugin(sb_importer *importer, const char *config) {
    sb_str text, name;
    if (!sb_import_text(importer, importer->arena, config, &text))
        return NULL;
    for (sb_lines lines = sb_lines_of(config, text); sb_lines_next(&lines);) {
        sb_str line = lines.line;
        sb_str_cut(&line, ';', &name);
        if (!(name = sb_str_trim(name)).size)
            continue;
        const char *plugin = sb_bve_find(importer, config, name);
        if (!plugin)
            sb_warn(importer->diags, SB_DIAG_MISSING_FILE, sb_lines_at(&lines, name.at),
                    "cannot find the plugin '%.*s'; OpenBVE runs the train without its safety systems", SB_FMT(name));
        return plugin;
    }
    return NULL;
}

// What a plugin opens cannot be known, so a folder of its own within the train's is taken whole.
static void add_plugin(sb_importer *importer, const char *folder, const char *plugin, sb_names *paths) {
    sb_arena *arena = importer->arena;
    const char *own = sb_path_normal(arena, sb_path_folder(arena, plugin));
    const char *below = sb_path_below(sb_path_normal(arena, folder), own);
    sb_names names = {0};
    SB_PUSH(arena, paths, plugin);
    if (below && *below)
        names = sb_files_walk(importer->files, own, NULL, NULL);
    else if (!below)
        add_found_by_name(importer, own, paths);
    for (uint32_t i = 0; i < names.count; i++)
        SB_PUSH(arena, paths, sb_path_join(arena, own, names.at[i]));
}

void sb_train_side_files(sb_importer *importer, const char *folder, sb_names *paths) {
    add_found_by_name(importer, folder, paths);
    const char *config = sb_files_find(importer->files, folder, SB_STR("ats.cfg"));
    const char *plugin = config ? find_plugin(importer, config) : NULL;
    if (plugin)
        add_plugin(importer, folder, plugin, paths);
}
