// read_objects MODE FILE...: reads the files into one valid scene on one thread, as a route's loader would.
//
// Diagnostics are gathered and not printed, and no texture is decoded. The modes are:
//     all      textures are found, read and inspected
//     list     the same, and the objects, the files that were read as objects, and their textures are named
//     objects  textures are found, but not read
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

// Every texture is found, but a BMP of one texel stands in for its bytes.
static const char *read_sparing_textures(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    static const uint8_t texel[59] = {'B', 'M', 58, [10] = 54, [14] = 40, [18] = 1, [22] = 1, [26] = 1, [28] = 24};
    (void)disk;
    *bytes = sb_bytes_of(texel, sizeof texel - 1);
    return is_object(path) ? sb_os_read(arena, path, bytes) : NULL;
}

static void print_files(const sb_scene *scene, const sb_files *files) {
    SB_EACH (const sb_entry, entry, scene->entries)
        printf("object %s\n", entry->name);
    for (uint32_t i = 0; i < files->read.count; i++)
        printf("%s %s\n", is_object(files->read.at[i]) ? "part" : "texture", files->read.at[i]);
}

static bool read_all(void *context) {
    const job *j = context;
    sb_disk sparing = sb_os_disk;
    sparing.read = read_sparing_textures;
    sb_files files = sb_files_on(j->arena, strcmp(j->mode, "objects") == 0 ? &sparing : NULL);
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
