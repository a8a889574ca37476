// open_asset FILE: makes a package or a source ready to draw, on one thread, and prints the seconds that it took.
//
// Ready means a valid model whose first step is taken and whose draws are listed, and each image as blocks that a GPU
// takes or else as texels, with what its alpha demands. That is what simplay has before its first call to OpenGL.
#include "convert/convert.h"
#include "formats/format.h"
#include "image/blocks.h"

#include <stdio.h>
#include <time.h>

typedef struct job {
    sb_arena *arena;
    const char *path;
    size_t triangles, texels, blended_images;
} job;

static void close_package(void *package) {
    sb_package_close(package);
}

static void free_model(void *model) {
    sb_model_free(model);
}

static const sb_model *from_package(job *j, sb_files *files, sb_diags *diags) {
    sb_bytes bytes;
    if (!sb_files_read(files, j->arena, j->path, &bytes, diags, SB_ERROR, SB_NOWHERE))
        return NULL;
    sb_package *package = sb_package_open(bytes.at, bytes.count, j->path, diags);
    sb_defer(j->arena, close_package, package);
    sb_model *model = package ? sb_model_load(package, 0, diags) : NULL;
    sb_defer(j->arena, free_model, model);
    return model;
}

static const sb_model *from_source(job *j, sb_files *files, sb_diags *diags) {
    const sb_scene *scene = sb_read(j->arena, files, j->path, &(sb_options){.threads = 1}, diags);
    scene = scene ? sb_scene_copy(j->arena, scene) : NULL; // without the images that nothing shows
    return scene ? sb_model_new(j->arena, scene, scene->entries.at[0].asset, diags) : NULL;
}

// Texels die at once, as they do when they have been uploaded.
static bool prepare_image(job *j, const sb_image *image) {
    sb_blocks blocks;
    if (sb_image_blocks(image, &blocks)) {
        j->texels += (size_t)blocks.levels[0].width * blocks.levels[0].height;
        j->blended_images += sb_blocks_alpha(&blocks) == SB_ALPHA_BLEND;
        return true;
    }
    sb_arena *scratch = sb_arena_child(j->arena);
    sb_picture picture;
    bool decoded = !sb_image_decode(scratch, image, &picture);
    j->texels += decoded ? sb_picture_area(&picture) : 0;
    j->blended_images += decoded && sb_picture_alpha(&picture) == SB_ALPHA_BLEND;
    sb_arena_free(scratch);
    return decoded;
}

static bool open_asset(void *context) {
    job *j = context;
    sb_files files = sb_files_on(j->arena, NULL);
    const sb_model *model = (sb_has_extension(j->path, "sbpk") ? from_package : from_source)(j, &files, NULL);
    if (!model)
        return false;
    const sb_image *image;
    for (uint32_t i = 0; (image = sb_model_image(model, i)); i++)
        if (!prepare_image(j, image))
            return false;
    sb_instance *instance = sb_instance_init(sb_alloc_raw(j->arena, sb_instance_size(model), 1), model, 0);
    sb_instance_step(instance, 0);
    for (sb_draw draw = {0}; sb_instance_next_draw(instance, &draw);)
        j->triangles += sb_mesh_triangles(sb_model_mesh(model, draw.mesh));
    return true;
}

static double wall_s(void) {
    struct timespec now;
    return timespec_get(&now, TIME_UTC) ? (double)now.tv_sec + (double)now.tv_nsec / 1e9 : 0;
}

int main(int argc, char **argv) {
    double wall_start_s = wall_s();
    clock_t cpu_start = clock();
    job j = {sb_arena_new(), argv[argc - 1]};
    bool ready = j.arena && sb_try(j.arena, open_asset, &j) == SB_DONE;
    printf("{\"wall\": %.6f, \"cpu\": %.6f, \"triangles\": %zu, \"texels\": %zu, \"blended\": %zu}\n",
           wall_s() - wall_start_s, (double)(clock() - cpu_start) / CLOCKS_PER_SEC, j.triangles, j.texels,
           j.blended_images);
    sb_arena_free(j.arena);
    return !ready;
}
