// read_objects FILE...: reads the files into one valid scene on one thread, as a route's loader would.
//
// Textures are found, read and inspected, but not decoded. Diagnostics are gathered and not printed.
#include "convert/convert.h"

#include <stdio.h>

typedef struct job {
    sb_arena *arena;
    char **paths; // ends at NULL
} job;

static bool read_all(void *context) {
    const job *j = context;
    sb_files files = sb_files_on(j->arena, NULL);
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
    size_t triangles = 0, image_bytes = 0;
    SB_EACH (const sb_mesh, mesh, scene->meshes)
        triangles += mesh->indices.count / 3;
    SB_EACH (const sb_image, image, scene->images)
        image_bytes += image->data.count;
    printf("%u files, %zu triangles, %u images of %zu bytes\n", scene->entries.count, triangles, scene->images.count,
           image_bytes);
    return true;
}

int main(int argc, char **argv) {
    job j = {sb_arena_new(), argv + (argc > 0)};
    bool read = j.arena && sb_try(j.arena, read_all, &j) == SB_DONE;
    sb_arena_free(j.arena);
    return !read;
}
