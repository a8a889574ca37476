// read_objects MODE FILE...: reads the files into one valid scene on one thread, as a route's loader would.
//
// Diagnostics are gathered and not printed, and no texture is decoded. The modes are:
//     all      textures are found, read and inspected
//     list     the same, and the objects, the files that were read as objects, and their textures are named
//     objects  textures are found, but only the first is read, and stands in for the rest
#include "convert/convert.h"

#include <stdio.h>

typedef struct job {
    sb_arena *arena;
    const char *mode;
    char **paths; // ends at NULL
} job;

static bool is_object(const char *path) {
    return sb_has_extension(path, "csv b3d x");
}

typedef struct one_texture_disk {
    sb_disk disk;
    sb_bytes *texture;
} one_texture_disk;

static const char *read_one_texture(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    if (is_object(path))
        return sb_os_read(arena, path, bytes);
    sb_bytes *texture = ((const one_texture_disk *)disk)->texture;
    const char *error = texture->at ? NULL : sb_os_read(arena, path, texture);
    *bytes = *texture;
    return error;
}

static void print_files(const sb_scene *scene, const sb_files *files) {
    SB_EACH (const sb_entry, entry, scene->entries)
        printf("object %s\n", entry->name);
    for (uint32_t i = 0; i < files->read.count; i++)
        printf("%s %s\n", is_object(files->read.at[i]) ? "part" : "texture", files->read.at[i]);
}

static bool read_all(void *context) {
    const job *j = context;
    one_texture_disk sparing = {sb_os_disk, &(sb_bytes){0}};
    sparing.disk.read = read_one_texture;
    sb_files files = sb_files_on(j->arena, strcmp(j->mode, "objects") == 0 ? &sparing.disk : NULL);
    sb_options options = sb_options_filled(NULL);
    sb_scene *scene = sb_scene_new(j->arena);
    sb_importer importer = sb_importer_for(scene, j->arena, &files, &options, sb_diags_in(j->arena));
    for (char **path = j->paths; *path; path++) {
        uint32_t asset = sb_import_asset(&importer, *path, SB_NOWHERE);
        if (asset != SB_NONE)
            SB_PUSH(scene->arena, &scene->entries, (sb_entry){*path, asset});
    }
    const char *problem = sb_scene_validate(j->arena, scene);
    if (problem) {
        fprintf(stderr, "%s\n", problem);
        return false;
    }
    if (strcmp(j->mode, "list") == 0)
        print_files(scene, &files);
    else
        printf("%u files, %u meshes, %u images\n", scene->entries.count, scene->meshes.count, scene->images.count);
    return true;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: read_objects all|list|objects FILE...\n", stderr);
        return 2;
    }
    job j = {sb_arena_new(), argv[1], argv + 2};
    bool read = j.arena && sb_try(j.arena, read_all, &j) == SB_DONE;
    sb_arena_free(j.arena);
    return !read;
}
