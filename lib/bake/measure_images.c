#include "bake/measure_images.h"

#include "base/jobs.h"
#include "image/blocks.h"

static sb_alpha_mode decoded_alpha(sb_arena *arena, const sb_image *image) {
    sb_blocks blocks;
    if (sb_image_blocks(image, &blocks))
        return sb_blocks_alpha(&blocks);
    sb_arena *scratch = sb_arena_child(arena);
    sb_picture picture;
    sb_alpha_mode alpha = sb_image_decode(scratch, image, &picture) ? SB_ALPHA_AUTO : sb_picture_alpha(&picture);
    sb_arena_free(scratch);
    return alpha;
}

static void measure(void *context, uint32_t index, sb_arena *arena) {
    sb_image *image = (sb_image *)context + index;
    sb_image_info info;
    bool sound = !sb_image_inspect(image->data, &info);
    image->width = sound ? info.width : 0;
    image->height = sound ? info.height : 0;
    image->alpha = !sound                                ? SB_ALPHA_AUTO
                   : info.may_have_alpha || image->keyed ? decoded_alpha(arena, image)
                                                         : SB_ALPHA_OPAQUE;
}

void sb_measure_images(sb_scene *scene, uint32_t threads) {
    sb_arena *scratch = sb_arena_child(scene->arena);
    sb_run_jobs(scratch, scene->images.count, threads, measure, scene->images.at);
    sb_arena_free(scratch);
}
