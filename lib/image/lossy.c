// How much a lossy encoder may lose.
#include "image/encode.h"

// The mean squared error of a channel at a PSNR of 36 dB, rounded down.
#define MAX_ERROR 16.3

bool sb_is_faithful(sb_arena *scratch, const sb_picture *picture, sb_bytes file, bool shows_clear) {
    sb_arena *arena = sb_arena_child(scratch);
    sb_picture copy;
    bool same_alpha = !sb_image_decode_plain(arena, file, NULL, &copy);
    uint64_t error = 0, channels = 0;
    for (size_t i = 0; same_alpha && i < sb_picture_area(picture); i++) {
        sb_rgba was = picture->texels[i], is = copy.texels[i];
        same_alpha = was.a == is.a;
        if (was.a || shows_clear) {
            int r = was.r - is.r, g = was.g - is.g, b = was.b - is.b;
            error += (uint64_t)(r * r + g * g + b * b);
            channels += 3;
        }
    }
    sb_arena_free(arena);
    return same_alpha && (double)error <= MAX_ERROR * (double)channels;
}

sb_bytes sb_faithful_jpeg(sb_arena *arena, const sb_picture *picture) {
    static const struct {
        int quality;
        bool full_color;
    } rungs[] = {{75, false}, {85, false}, {85, true}, {92, true}, {97, true}};
    sb_bytes found = {0};
    for (size_t i = 0; i < SB_COUNT(rungs) && !found.count; i++) {
        sb_arena *scratch = sb_arena_child(arena);
        sb_bytes file = sb_jpeg_encode(scratch, picture, rungs[i].quality, rungs[i].full_color);
        if (sb_is_faithful(scratch, picture, file, true))
            found = sb_bytes_of(sb_clone(arena, file.at, file.count, 1), file.count);
        sb_arena_free(scratch);
    }
    return found;
}
