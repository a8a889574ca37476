#include "base/walk.h"

#include "base/path.h"

typedef struct walker {
    sb_files *files;
    const char *root;
    sb_map passed; // real paths: two links to a folder above would otherwise double the walk at every level
    sb_map avoided;
    sb_names found, links;
    sb_diags *diags;
} walker;

static sb_str real_path(const walker *w, const char *path) {
    const sb_disk *disk = w->files->disk;
    const char *real = disk->real_path ? disk->real_path(disk, w->files->arena, path) : NULL;
    return sb_str_of(real ? real : path);
}

static sb_folder_entries entries_of(const walker *w, const char *folder) {
    const sb_disk *disk = w->files->disk;
    sb_folder_entries entries;
    const char *error = sb_files_list(w->files, folder, &entries);
    const char *remedy = error && disk->refusal ? disk->refusal(disk, w->files->arena, folder) : NULL;
    if (remedy)
        sb_warn(w->diags, SB_DIAG_OUTSIDE_ROOTS, sb_in_file(folder),
                "this link leads out of the add-on, and is not followed; %s", remedy);
    else if (error)
        sb_fail(w->diags, SB_DIAG_CANNOT_READ, sb_in_file(folder), "cannot list this folder: %s", error);
    return entries;
}

static void walk(walker *w, const char *below) {
    sb_arena *arena = w->files->arena;
    const sb_disk *disk = w->files->disk;
    const char *folder = *below ? sb_path_join(arena, w->root, below) : w->root;
    sb_str real = real_path(w, folder);
    if (sb_map_get(&w->passed, real) != SB_NONE)
        return;
    sb_map_put(&w->passed, real, 1);
    sb_folder_entries entries = entries_of(w, folder);
    SB_EACH (const sb_folder_entry, entry, entries) {
        const char *name = sb_path_join(arena, below, entry->name), *path = sb_path_join(arena, folder, entry->name);
        if (entry->name[0] == '.' || strcmp(entry->name, "__MACOSX") == 0 ||
            sb_map_get(&w->avoided, sb_str_of(path)) != SB_NONE)
            continue;
        bool may_be_link = entry->kind == SB_FILE_MISSING;
        sb_file_kind kind = may_be_link ? disk->kind(disk, path) : entry->kind;
        if (kind == SB_FILE_PLAIN)
            SB_PUSH(arena, &w->found, name);
        else if (kind == SB_FILE_FOLDER && may_be_link)
            SB_PUSH(arena, &w->links, name);
        else if (kind == SB_FILE_FOLDER)
            walk(w, name);
    }
}

// Links come last, so that a folder with two names goes by its own.
sb_names sb_files_walk(sb_files *files, const char *folder, const sb_names *avoid, sb_diags *diags) {
    walker w = {
        .files = files, .root = folder, .passed.arena = files->arena, .avoided.arena = files->arena, .diags = diags};
    for (uint32_t i = 0; avoid && i < avoid->count; i++) {
        sb_map_put(&w.avoided, sb_str_of(avoid->at[i]), 1);
        sb_map_put(&w.passed, real_path(&w, avoid->at[i]), 1);
    }
    walk(&w, "");
    for (uint32_t i = 0; i < w.links.count; i++)
        walk(&w, w.links.at[i]);
    sb_names_sort(&w.found);
    return w.found;
}
