#include "formats/page/browser_media.h"

#include "image/image.h"
#include "sound/sound.h"

// The web player decodes every kind of image but TIFF.
static void replace_tiff(sb_arena *arena, sb_image *image) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_image_info info;
    sb_picture picture;
    if (!sb_image_inspect(image->data, &info) && info.kind == SB_IMAGE_TIFF &&
        !sb_image_decode_plain(scratch, image->data, image->keyed ? &image->key : NULL, &picture))
        image->data = sb_png_encode_unindexed(arena, &picture);
    sb_arena_free(scratch);
}

// Browsers know only some of the encodings of WAV. They all know FLAC, which is also smaller.
static void replace_wav(sb_arena *arena, sb_sound *sound) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_sound_info info;
    sb_wave wave;
    if (!sb_sound_inspect(sound->data, &info) && strcmp(info.extension, "wav") == 0 &&
        !sb_sound_decode(scratch, sound->data, &wave)) {
        sb_bytes flac = sb_flac_encode(arena, &wave);
        sound->data = flac.count ? flac : sound->data;
    }
    sb_arena_free(scratch);
}

const sb_scene *sb_with_browser_media(sb_arena *arena, const sb_scene *scene) {
    sb_scene *copy = sb_clone(arena, scene, 1, sizeof *scene);
    SB_UNSHARE(arena, &copy->images);
    SB_UNSHARE(arena, &copy->sounds);
    SB_EACH (sb_image, image, copy->images)
        replace_tiff(arena, image);
    SB_EACH (sb_sound, sound, copy->sounds)
        replace_wav(arena, sound);
    return copy;
}
