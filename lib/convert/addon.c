#include "convert/addon.h"

#include "base/encoding.h"
#include "base/walk.h"
#include "convert/addon_root.h"
#include "formats/main_assets.h"
#include "io/archive.h"

sb_addon *sb_addon_new(sb_arena *arena, const char *base, const char *encoding) {
    sb_addon *addon = SB_NEW(arena, sb_addon, 1);
    addon->workspace = sb_workspace_at(arena, base);
    addon->workspace.encoding = encoding;
    addon->tree = sb_tree_new(arena, &addon->workspace);
    addon->files = sb_files_on(arena, &addon->tree->disk);
    for (const sb_format *const *format = sb_formats; *format; format++) {
        for (const char *const *folder = (*format)->installed; folder && *folder; folder++) {
            const char *real = sb_os_real_path(arena, *folder);
            if (real)
                sb_workspace_allow(&addon->workspace, real);
        }
    }
    return addon;
}

static sb_file_kind kind_of(const sb_addon *addon, const char *path) {
    return addon->tree->disk.kind(&addon->tree->disk, path);
}

// ---- Adding

static const char *system_path(const sb_addon *addon, const char *path) {
    return sb_workspace_path(addon->workspace.arena, &addon->workspace, path);
}

// Opens the archive that a normal path is or lies in, if any. It counts as read, so that no output replaces it.
static bool open_archive(sb_addon *addon, const char *path, sb_diags *diags) {
    const char *archive = sb_tree_archive_of(addon->tree, path);
    if (archive)
        SB_PUSH(addon->files.arena, &addon->files.read, archive);
    return sb_tree_open_archive(addon->tree, &addon->workspace, path, diags);
}

void sb_addon_allow(sb_addon *addon, const char *path) {
    sb_arena *arena = addon->workspace.arena;
    const char *archive = sb_tree_archive_of(addon->tree, sb_path_normal(arena, path));
    const char *real = sb_os_real_path(arena, system_path(addon, archive ? archive : path));
    if (real)
        sb_workspace_allow(&addon->workspace, real);
}

static bool add_alone(sb_addon *addon, const char *path, sb_diags *diags) {
    sb_addon_allow(addon, path);
    return open_archive(addon, sb_path_normal(addon->workspace.arena, path), diags);
}

static void allow_roots(sb_addon *addon, const char *on_disk) {
    sb_arena *scratch = sb_arena_child(addon->workspace.arena);
    sb_names roots = sb_addon_roots(scratch, on_disk);
    for (uint32_t i = 0; i < roots.count; i++)
        sb_workspace_allow(&addon->workspace, roots.at[i]);
    sb_arena_free(scratch);
}

const char *sb_addon_add(sb_addon *addon, const char *path, sb_diags *diags) {
    sb_arena *arena = addon->workspace.arena;
    const char *normal = sb_path_normal(arena, path);
    if (sb_tree_archive_of(addon->tree, normal))
        return add_alone(addon, normal, diags) ? normal : NULL;
    allow_roots(addon, system_path(addon, path));
    return path;
}

static bool add_search_root(sb_addon *addon, const char *path, sb_diags *diags) {
    if (!add_alone(addon, path, diags))
        return false;
    return kind_of(addon, sb_path_normal(addon->workspace.arena, path)) != SB_FILE_MISSING ||
           sb_fail(diags, SB_DIAG_MISSING_FILE, SB_NOWHERE, "--search '%s': there is no such folder", path);
}

bool sb_addon_add_options(sb_addon *addon, const sb_options *options, sb_diags *diags) {
    bool added = (!options->drive || add_alone(addon, options->drive, diags)) &&
                 (!options->map_file || add_alone(addon, options->map_file, diags));
    for (size_t i = 0; i < options->search_count; i++)
        added &= add_search_root(addon, options->search[i], diags);
    sb_names paths = sb_option_paths(addon->workspace.arena, options);
    for (uint32_t i = 0; i < paths.count; i++)
        added &= sb_addon_add(addon, paths.at[i], diags) != NULL;
    return added;
}

// ---- Listing

// An importer for asking the formats about files. Its diagnostics go nowhere.
static sb_importer inquirer(sb_arena *arena, sb_files *files) {
    static const sb_options defaults = {0};
    return sb_importer_for(sb_scene_new(arena), arena, files, &defaults, sb_diags_in(arena));
}

static bool holds_asset(sb_addon *addon, const char *folder, const sb_names *names) {
    sb_arena *scratch = sb_arena_child(addon->workspace.arena);
    sb_files files = sb_files_on(scratch, &addon->tree->disk);
    sb_importer importer = inquirer(scratch, &files);
    bool holds = false;
    for (uint32_t i = 0; !holds && i < names->count; i++)
        holds = sb_format_to_read(&importer, sb_path_join(scratch, folder, names->at[i]));
    sb_arena_free(scratch);
    return holds;
}

static sb_names walk(sb_addon *addon, const char *folder, const sb_names *avoid, sb_diags *diags) {
    sb_arena *arena = addon->workspace.arena;
    sb_files files = sb_files_on(arena, &addon->tree->disk);
    sb_diags *said = sb_diags_in(arena);
    sb_names names = sb_files_walk(&files, folder, avoid, said);
    for (uint32_t i = 0; i < sb_diags_count(said); i++) {
        sb_diag diag = *sb_diags_get(said, i);
        diag.where.file = system_path(addon, diag.where.file);
        sb_diags_add(diags, &diag);
    }
    return names;
}

sb_names sb_addon_list(sb_addon *addon, const char *folder, const sb_names *avoid, sb_diags *diags) {
    sb_arena *arena = addon->workspace.arena;
    sb_names names = walk(addon, folder, avoid, diags), opened = {0};
    if (holds_asset(addon, folder, &names))
        return names;
    for (uint32_t i = 0; i < names.count; i++) {
        const char *path = sb_path_join(arena, folder, names.at[i]);
        if (!sb_is_archive(path) || !open_archive(addon, path, diags) || kind_of(addon, path) != SB_FILE_FOLDER) {
            SB_PUSH(arena, &opened, names.at[i]);
            continue;
        }
        sb_names members = walk(addon, path, NULL, diags);
        for (uint32_t m = 0; m < members.count; m++)
            SB_PUSH(arena, &opened, sb_path_join(arena, names.at[i], members.at[m]));
    }
    return opened;
}

// ---- Reading

// An option may name a folder of the same installation as `path`, which is then as good as named in full.
static void allow_named_siblings(sb_addon *addon, const char *path, const sb_options *options) {
    sb_arena *arena = addon->workspace.arena;
    sb_names names = sb_option_paths(arena, options);
    for (uint32_t i = 0; i < names.count; i++) {
        bool is_missing = kind_of(addon, names.at[i]) == SB_FILE_MISSING;
        const char *sibling = is_missing ? sb_addon_sibling(arena, system_path(addon, path), names.at[i]) : NULL;
        if (sibling)
            allow_roots(addon, sibling);
    }
}

static sb_scene *read_added(sb_arena *arena, sb_addon *addon, const char *path, sb_options filled, sb_diags *diags) {
    if (kind_of(addon, path) != SB_FILE_FOLDER)
        return sb_read(arena, &addon->files, path, &filled, diags);

    sb_files files = sb_files_on(arena, &addon->tree->disk);
    sb_importer importer = inquirer(arena, &files);
    importer.diags = diags;
    if (filled.asset || !sb_format_to_read(&importer, path)) {
        path = sb_path_normal(arena, path);
        sb_names names = sb_addon_list(addon, path, NULL, diags);
        path = sb_choose_asset(&importer, path, &names, filled.asset);
        filled.asset = NULL;
    }
    return path ? sb_read(arena, &addon->files, path, &filled, diags) : NULL;
}

sb_scene *sb_addon_read(sb_arena *arena, sb_addon *addon, const char *path, const sb_options *options,
                        sb_diags *diags) {
    sb_options filled = sb_options_filled(options);
    if (!sb_options_check(&filled, diags) || !sb_addon_add_options(addon, &filled, diags) ||
        !(path = sb_addon_add(addon, path, diags)))
        return NULL;
    allow_named_siblings(addon, path, &filled);
    return read_added(arena, addon, path, filled, diags);
}

// Returns the path to read the first file by.
static const char *add_memory(sb_addon *addon, const sb_memory_file *files, size_t count, sb_diags *diags) {
    sb_arena *arena = addon->workspace.arena;
    sb_outputs members = {0};
    for (size_t i = 0; i < count; i++) {
        const sb_memory_file *file = &files[i];
        const char *path = sb_path_normal(arena, file->path);
        if (file->size > SB_LIMIT_FILE_BYTES)
            SB_REPORT_LIMIT(diags, sb_in_file(file->path), SB_LIMIT_FILE_BYTES, "bytes in one file");
        else if (!*path || !sb_path_stays_inside(path))
            sb_fail(diags, SB_DIAG_BAD_PATH, sb_in_file(file->path), "a file in memory needs a relative path");
        else
            SB_PUSH(arena, &members, (sb_output){.path = path, .bytes = sb_bytes_of(file->bytes, file->size)});
    }
    if (!count)
        sb_fail(diags, SB_DIAG_USAGE, SB_NOWHERE, "there is no file to read");
    if (!members.count || members.count < count)
        return NULL;
    const char *first = sb_path_join(arena, "memory", members.at[0].path);
    if (sb_is_archive(first))
        return sb_workspace_mount(&addon->workspace, first, members.at[0].bytes, diags) ? first : NULL;
    sb_workspace_mount_files(&addon->workspace, "memory", &members, diags);
    return first;
}

sb_scene *sb_addon_read_memory(sb_arena *arena, sb_addon *addon, const sb_memory_file *files, size_t count,
                               const sb_options *options, sb_diags *diags) {
    sb_options filled = sb_options_filled(options);
    if (!sb_options_check(&filled, diags) || !sb_addon_add_options(addon, &filled, diags))
        return NULL;
    const char *path = add_memory(addon, files, count, diags);
    return path ? read_added(arena, addon, path, filled, diags) : NULL;
}
