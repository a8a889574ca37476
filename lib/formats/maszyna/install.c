#include "formats/maszyna/install.h"

#include "base/path.h"

enum {
    MOST_CLIMBS = 12,  // a relative path never runs out of parents
    AGE_TOLERANCE = 2, // seconds: zip and FAT keep times no finer
};

static const char *folder_in(sb_files *files, const char *parent, const char *name) {
    return sb_files_find_folder(files, parent, sb_str_of(name));
}

static const char *find_root(sb_files *files, const char *start) {
    static const char *const marks[] = {"scenery", "models", "textures", "dynamic"};
    const char *folder = start;
    for (int climbs = 0; climbs <= MOST_CLIMBS; climbs++, folder = folder_in(files, folder, ".."))
        for (size_t i = 0; i < SB_COUNT(marks); i++)
            if (folder_in(files, folder, marks[i]))
                return folder;
    return start;
}

sb_mz_install sb_mz_install_of(sb_importer *importer, const char *input) {
    sb_arena *arena = sb_arena_child(importer->arena);
    sb_mz_install install = {
        .importer = importer,
        .arena = arena,
        .input_folder = sb_path_folder(importer->arena, input),
        .surface_key.arena = arena,
        .vehicle_model_paths.arena = arena,
        .surface_names = {.arena = arena, .ignore_case = true},
    };
    install.root = find_root(importer->files, install.input_folder);
    install.textures = sb_mz_folder(&install, "textures");
    return install;
}

const char *sb_mz_folder(sb_mz_install *install, const char *name) {
    return folder_in(install->importer->files, install->root, name);
}

const char *sb_mz_find(sb_mz_install *install, const char *folder, sb_str stem, const char *extension) {
    if (!folder)
        return NULL;
    const char *name = sb_sprintf(install->arena, "%.*s.%s", (int)stem.size, stem.at, extension);
    return sb_files_find(install->importer->files, folder, sb_str_of(name));
}

sb_str sb_mz_without_extension(sb_str name) {
    for (size_t i = name.size; i-- && !sb_is_slash(name.at[i]);)
        if (name.at[i] == '.')
            return sb_str_first(name, i);
    return name;
}

const char *sb_mz_find_model(sb_mz_install *install, sb_str name) {
    const char *models = sb_mz_folder(install, "models");
    const struct {
        const char *folder, *extension;
    } places[] = {
        {install->root, "e3d"},         {models, "e3d"},
        {install->root, "t3d"},         {models, "t3d"},
        {install->input_folder, "e3d"}, {install->input_folder, "t3d"},
    };
    const char *path = NULL;
    for (size_t i = 0; !path && i < SB_COUNT(places); i++)
        path = sb_mz_find(install, places[i].folder, sb_mz_without_extension(name), places[i].extension);
    return path;
}

// The length of a folder's path up to the last `models` or `dynamic` in it; or 0.
static size_t home_size(sb_arena *arena, const char *folder) {
    for (; *sb_path_name(folder); folder = sb_path_folder(arena, folder)) {
        sb_str name = sb_str_of(sb_path_name(folder));
        if (sb_str_is_nocase(name, "models") || sb_str_is_nocase(name, "dynamic"))
            return strlen(folder);
    }
    return 0;
}

// A path given from inside `models` does not name it, so then the disk is asked where that leads.
const char *sb_mz_texture_folder(sb_mz_install *install, const char *model_path) {
    sb_arena *arena = install->arena;
    const sb_disk *disk = install->importer->files->disk;
    const char *own = sb_path_folder(arena, model_path);
    const char *real = !home_size(arena, own) && disk->real_path ? disk->real_path(disk, arena, own) : NULL;
    const char *whole = real && home_size(arena, real) ? real : own;
    sb_str home = {whole, home_size(arena, whole)};
    if (sb_str_ends_nocase(home, "dynamic"))
        return own;
    return install->textures ? folder_in(install->importer->files, install->textures, whole + home.size) : NULL;
}

void sb_mz_check_age(sb_mz_install *install, const char *model_path) {
    const sb_disk *disk = install->importer->files->disk;
    const char *folder = sb_path_folder(install->arena, model_path);
    const char *binary = sb_mz_find(install, folder, sb_path_stem(model_path), "e3d");
    const char *text = sb_mz_find(install, folder, sb_path_stem(model_path), "t3d");
    if (binary && text && disk->modified_s &&
        disk->modified_s(disk, binary) + AGE_TOLERANCE < disk->modified_s(disk, text))
        sb_warn(install->importer->diags, SB_DIAG_STALE_FILE, sb_in_file(binary),
                "this file is older than '%s', yet sceneries use it instead", sb_path_name(text));
}
