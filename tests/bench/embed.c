// embed HOW FILE: what a program does with the library, through its public headers alone. HOW is:
//   export   reads a source, and makes a GLB in memory
//   model    reads a source, bakes it, and plays a second of it
//   world    opens a package, loads all its pieces, and plays a second of it
#include "host.h"
#include "simbake/simbake.h"

#include <string.h>

enum { RATE_HZ = 64 };

static size_t export_glb(const char *path, sb_diags *diags) {
    sb_scene *scene = must(sb_import_file(path, NULL, diags), diags);
    const sb_memory_files *files = must(sb_export_memory(scene, "a.glb", NULL, NULL, diags), diags);
    return files->at[0].size;
}

static size_t play_model(const char *path, sb_diags *diags) {
    const sb_model *model = must(sb_scene_model(must(sb_import_file(path, NULL, diags), diags), NULL, diags), diags);
    void *memory = must(malloc(sb_instance_size(model)), NULL);
    sb_instance *instance = sb_instance_init(memory, model, 0);
    size_t draws = 0;
    for (int step = 0; step < RATE_HZ; step++) {
        sb_instance_step(instance, 1.0 / RATE_HZ);
        for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);)
            draws++;
    }
    free(memory);
    return draws;
}

static size_t play_world(const char *path, sb_diags *diags) {
    sb_world *world = must(sb_world_open(open_package(path, diags), 0, 0, diags), diags);
    must(sb_world_fill(world, NULL, diags) ? world : NULL, diags);
    size_t draws = 0;
    for (int step = 0; step < RATE_HZ; step++) {
        sb_instance_step(sb_world_instance(world), 1.0 / RATE_HZ);
        sb_world_look(world, NULL);
        for (sb_draw draw = {0}; sb_world_next_draw(world, &draw);)
            draws++;
    }
    return draws;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    size_t (*work)(const char *, sb_diags *) = strcmp(argv[1], "export") == 0  ? export_glb
                                               : strcmp(argv[1], "model") == 0 ? play_model
                                                                               : play_world;
    printf("%zu\n", work(argv[2], must(sb_diags_new(), NULL)));
    return 0;
}
