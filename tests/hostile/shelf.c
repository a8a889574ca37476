#include "hostile/shelf.h"

#include "base/bytes.h"
#include "base/path.h"
#include "base/walk.h"

#include <stdio.h>
#include <stdlib.h>

static void add_spellings(shelf *s, const char *path) {
    for (; *path && sb_map_get(&s->spellings, sb_str_of(path)) == SB_NONE; path = sb_path_folder(s->arena, path)) {
        sb_map_put(&s->spellings, sb_str_of(path), SB_PUSH(s->arena, &s->names, path));
        sb_map_put(&s->folders, sb_str_of(sb_path_folder(s->arena, path)), 1);
    }
}

const shelf *shelf_load(sb_arena *arena) {
    shelf *s = SB_NEW(arena, shelf, 1);
    *s = (shelf){arena, .file_numbers.arena = arena, .folders.arena = arena, .spellings = {arena, .ignore_case = true}};
    sb_files files = sb_files_on(arena, NULL);
    sb_names paths = sb_files_walk(&files, TEST_DATA, NULL, NULL);
    for (uint32_t i = 0; i < paths.count; i++) {
        sb_output file = {paths.at[i]};
        if (sb_os_read(arena, sb_path_join(arena, TEST_DATA, file.path), &file.bytes))
            abort();
        sb_map_put(&s->file_numbers, sb_str_of(file.path), SB_PUSH(arena, &s->files, file));
        add_spellings(s, file.path);
    }
    return s;
}

static const sb_output *find_file(const sb_disk *disk, const char *path) {
    const shelf_disk *d = (const shelf_disk *)disk;
    SB_EACH (const sb_output, file, d->replaced)
        if (strcmp(path, file->path) == 0)
            return file;
    uint32_t number = sb_map_get(&d->shelf->file_numbers, sb_str_of(path));
    return number == SB_NONE ? NULL : &d->shelf->files.at[number];
}

static sb_file_kind shelf_kind(const sb_disk *disk, const char *path) {
    if (find_file(disk, path))
        return SB_FILE_PLAIN;
    const shelf *s = ((const shelf_disk *)disk)->shelf;
    return sb_map_get(&s->folders, sb_str_of(path)) == SB_NONE ? SB_FILE_MISSING : SB_FILE_FOLDER;
}

static const char *shelf_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    const sb_names *all = &((const shelf_disk *)disk)->shelf->names;
    size_t size = strlen(folder);
    *names = (sb_names){0};
    for (uint32_t i = 0; i < all->count; i++)
        if (strncmp(all->at[i], folder, size) == 0 && sb_path_name(all->at[i]) == all->at[i] + size + (size != 0))
            SB_PUSH(arena, names, sb_path_name(all->at[i]));
    sb_names_sort(names);
    return names->count ? NULL : "no such file or folder";
}

// A copy of the exact size, so that ASan sees a read past the NUL.
static const char *shelf_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    const sb_output *file = find_file(disk, path);
    if (!file)
        return "no such file or folder";
    *bytes = sb_bytes_of(sb_str_copy(arena, sb_str_of_bytes(file->bytes)), file->bytes.count);
    return NULL;
}

static const char *shelf_match(const sb_disk *disk, const char *folder, const char *name) {
    const shelf *s = ((const shelf_disk *)disk)->shelf;
    char path[256];
    snprintf(path, sizeof path, "%s%s%s", folder, *folder ? "/" : "", name);
    uint32_t found = sb_map_get(&s->spellings, sb_str_of(path));
    return found == SB_NONE ? NULL : sb_path_name(s->names.at[found]);
}

shelf_disk shelf_with(const shelf *s, sb_outputs replaced) {
    return (shelf_disk){{shelf_kind, shelf_list, shelf_read, .match = shelf_match}, s, replaced};
}
