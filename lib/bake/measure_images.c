#include "bake/measure_images.h"

#include "base/jobs.h"
#include "image/blocks.h"

static sb_alpha_mode decoded_alpha(sb_arena *arena, const sb_image *image) {
    sb_blocks blocks;
    if (sb_image_blocks(image, &blocks))
        return sb_blocks_alpha(&blocks);
    return image->alpha != SB_ALPHA_AUTO ? image->alpha : sb_image_alpha(arena, image);
}

static uint64_t area_of(void *context, uint32_t index) {
    return sb_image_area(((const sb_image *)context)[index].data);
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

void sb_measure_images(sb_scene *scene, const sb_alpha_mode *known, uint32_t threads) {
    for (uint32_t i = 0; i < scene->images.count; i++)
        scene->images.at[i].alpha = known[i];
    sb_arena *scratch = sb_arena_child(scene->arena);
    sb_run_heaviest_first(scratch, scene->images.count, threads, area_of, measure, scene->images.at);
    sb_arena_free(scratch);
}
