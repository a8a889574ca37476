// Writing WebP, through libwebp.
#include "image/encode.h"

#include <webp/encode.h>

// Over 75 libwebp searches the whole picture for repeats, and textures are often tiled.
#define LOSSLESS_EFFORT 80
// Of 0 to 6. libwebp's own 4 takes over twice as long, and saves a few hundredths.
#define METHOD 2

// A library of another major version fills in nothing, and then refuses what is left zero.
static WebPConfig config_of(sb_webp_mode mode, int quality) {
    WebPConfig config = {0};
    if (!WebPConfigInit(&config))
        return config;
    config.method = METHOD;
    config.exact = true; // texture filtering blends in the colour of transparent texels
    if (mode == SB_WEBP_EXACT || mode == SB_WEBP_NEAR_EXACT) {
        config.lossless = true;
        config.quality = LOSSLESS_EFFORT;
    } else {
        config.quality = (float)quality;
        config.use_sharp_yuv = mode == SB_WEBP_LOSSY_SHARP;
    }
    return config;
}

static void release(void *writer) {
    WebPMemoryWriterClear(writer);
}

sb_bytes sb_webp_encode(sb_arena *arena, const sb_picture *picture, sb_webp_mode mode, int quality) {
    sb_arena *scratch = sb_arena_child(arena);
    WebPMemoryWriter *writer = SB_NEW(scratch, WebPMemoryWriter, 1);
    WebPMemoryWriterInit(writer);
    sb_defer(scratch, release, writer);

    // libwebp's own near-lossless mode would change alpha, and the colour of transparent texels.
    const sb_rgba *texels = mode == SB_WEBP_NEAR_EXACT ? sb_picture_rounded(scratch, picture).texels : picture->texels;
    WebPConfig config = config_of(mode, quality);
    WebPPicture source = {0};
    bool done = WebPPictureInit(&source);
    source.use_argb = true;
    source.width = (int)picture->width;
    source.height = (int)picture->height;
    source.writer = WebPMemoryWrite;
    source.custom_ptr = writer;
    done = done && WebPPictureImportRGBA(&source, (const uint8_t *)texels, source.width * (int)sizeof(sb_rgba));
    done = done && WebPEncode(&config, &source);
    WebPEncodingError error = source.error_code;
    WebPPictureFree(&source);
    if (error == VP8_ENC_ERROR_OUT_OF_MEMORY || error == VP8_ENC_ERROR_BITSTREAM_OUT_OF_MEMORY ||
        error == VP8_ENC_ERROR_BAD_WRITE)
        sb_out_of_memory(arena);

    sb_bytes file = done ? sb_bytes_of(sb_clone(arena, writer->mem, writer->size, 1), writer->size) : (sb_bytes){0};
    sb_arena_free(scratch);
    return file;
}
