#include "formats/openbve/train_write/belongings.h"

#include "base/path.h"
#include "formats/format.h"
#include "formats/openbve/common/train_dat.h"
#include "formats/openbve/train/side_files.h"
#include "formats/openbve/train/sound_files.h"

typedef struct copier {
    sb_exporter *exporter;
    sb_arena *arena;
    const char *folder; // the source's, as a normal path
    sb_map copied;
} copier;

// The folder from which this very `train.dat` was read, or NULL.
static const char *find_source(sb_importer *importer, const char *train_dat) {
    for (uint32_t i = importer->files->read.count; i--;) {
        const char *path = importer->files->read.at[i], *folder = sb_path_folder(importer->arena, path);
        sb_train_dat dat;
        if (sb_str_is_nocase(sb_str_of(sb_path_name(path)), "train.dat") && sb_train_dat_read(importer, folder, &dat) &&
            sb_str_equal(dat.text, sb_str_of(train_dat)))
            return folder;
    }
    return NULL;
}

// The file's path from the train's folder, or NULL if it lies elsewhere.
static const char *name_of(const copier *c, const char *path) {
    const char *name = sb_path_below(c->folder, sb_path_normal(c->arena, path));
    return name && sb_path_stays_inside(name) ? name : NULL;
}

static bool are_inside(const copier *c, const sb_names *paths) {
    for (uint32_t i = 0; i < paths->count; i++)
        if (!name_of(c, paths->at[i]))
            return false;
    return true;
}

static void copy(copier *c, const char *path) {
    const char *name = name_of(c, path);
    sb_bytes bytes;
    if (!name || sb_map_get(&c->copied, sb_str_of(name)) != SB_NONE ||
        !sb_files_read(c->exporter->files, c->arena, path, &bytes, c->exporter->diags, SB_WARNING, sb_in_file(path)))
        return;
    sb_map_put(&c->copied, sb_str_of(name), 1);
    sb_export_beside(c->exporter, name, bytes);
}

// The files that this writer makes, and those that the simulator would prefer to them, are left behind.
static bool is_wanted(const char *path, bool has_sounds, bool has_plugin) {
    sb_str name = sb_str_of(sb_path_name(path));
    if (sb_str_is_nocase(name, "sound.cfg") || sb_has_extension(path, "wav"))
        return has_sounds;
    if (sb_str_is_nocase(name, "ats.cfg"))
        return has_plugin;
    return !sb_str_among_nocase(name,
                                "extensions.cfg train.dat train.xml sound.xml panel.cfg panel2.cfg panel.xml "
                                "panel.animated panel.animated.xml",
                                ' ');
}

bool sb_bve_copy_belongings(sb_exporter *exporter, const sb_formation *formation) {
    if (!formation->train_dat || !exporter->files)
        return false;
    sb_arena *arena = exporter->arena;
    sb_importer importer =
        sb_importer_for(sb_scene_new(arena), arena, exporter->files, exporter->options, sb_diags_in(arena));
    const char *folder = find_source(&importer, formation->train_dat);
    if (!folder)
        return false;
    copier c = {exporter, arena, sb_path_normal(arena, folder), {.arena = arena, .ignore_case = true}};
    sb_sound_files sound_files = sb_sound_files_read(&importer, folder);
    sb_names sounds = sb_sound_files_paths(&sound_files), others = {0};
    sb_train_side_files(&importer, folder, &others);
    bool has_sounds = !sb_option_is(exporter->options, "sounds", "off") && are_inside(&c, &sounds);
    bool has_plugin = are_inside(&c, &others);
    for (uint32_t i = 0; has_sounds && i < sounds.count; i++)
        copy(&c, sounds.at[i]);
    for (uint32_t i = 0; i < others.count; i++)
        if (is_wanted(others.at[i], has_sounds, has_plugin))
            copy(&c, others.at[i]);
    if (!has_plugin)
        sb_lose(exporter->diags, SB_DIAG_DROPPED, sb_in_file(exporter->path), formation->name, "plugin",
                "the plugin lies outside the train's folder, and is left out");
    if (c.copied.count)
        sb_note(exporter->diags, SB_DIAG_UNSUPPORTED, sb_in_file(exporter->path),
                "the train's other files, such as its sounds, picture and plugin, are copied as they are (%u)",
                c.copied.count);
    return has_sounds;
}
