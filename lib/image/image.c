#include "image/image.h"

#include "image/decoder.h"

// An image of up to this many texels may come from a file of any length: a flat colour packs into almost nothing.
#define TEXELS_ON_TRUST (4096U * 4096U)

static const struct {
    sb_image_kind kind;
    const sb_decoder *decoder;
} kinds[] = {
    {SB_IMAGE_PNG, &sb_png_decoder},   {SB_IMAGE_JPEG, &sb_jpeg_decoder}, {SB_IMAGE_BMP, &sb_bmp_decoder},
    {SB_IMAGE_GIF, &sb_gif_decoder},   {SB_IMAGE_DDS, &sb_dds_decoder},   {SB_IMAGE_WEBP, &sb_webp_decoder},
    {SB_IMAGE_TIFF, &sb_tiff_decoder}, {SB_IMAGE_TGA, &sb_tga_decoder}, // last, since it has no signature
};

static const char *check_size(const sb_image_info *info, sb_bytes data, const sb_decoder *decoder) {
    uint64_t texels = (uint64_t)info->width * info->height;
    if (!texels)
        return "the image has no texels";
    if (info->width > SB_LIMIT_IMAGE_SIDE || info->height > SB_LIMIT_IMAGE_SIDE)
        return "a side of the image is over 16384 texels (SB_LIMIT_IMAGE_SIDE)";
    if (texels > TEXELS_ON_TRUST && texels > (uint64_t)data.count * decoder->texels_per_byte)
        return "the image claims far more texels than its file could hold";
    return NULL;
}

static const char *inspect(sb_bytes data, sb_image_info *info, const sb_decoder **decoder) {
    *info = (sb_image_info){0};
    for (size_t i = 0; i < SB_COUNT(kinds); i++) {
        if (!kinds[i].decoder->claims(data))
            continue;
        *decoder = kinds[i].decoder;
        info->kind = kinds[i].kind;
        const char *fault = (*decoder)->inspect(data, info);
        return fault ? fault : check_size(info, data, *decoder);
    }
    return data.count ? "the file is not a PNG, JPEG, BMP, GIF, TIFF, TGA, DDS or WebP image" : "the file is empty";
}

const char *sb_image_inspect(sb_bytes data, sb_image_info *info) {
    const sb_decoder *decoder;
    return inspect(data, info, &decoder);
}

uint64_t sb_image_area(sb_bytes data) {
    sb_image_info info;
    return sb_image_inspect(data, &info) ? 0 : (uint64_t)info.width * info.height;
}

static int distance_squared(sb_rgba a, sb_rgba b) {
    int red = a.r - b.r, green = a.g - b.g, blue = a.b - b.b;
    return red * red + green * green + blue * blue;
}

// Reducing an image to a palette often shifts the key colour a little, so OpenBVE takes the nearest entry as the key.
static sb_rgba nearest_entry(const sb_decoding *job, sb_rgba key) {
    sb_rgba best = job->palette[0];
    for (uint32_t i = 1; i < job->palette_size; i++)
        if (distance_squared(job->palette[i], key) < distance_squared(best, key))
            best = job->palette[i];
    return (sb_rgba){best.r, best.g, best.b, key.a};
}

static void fill_black(sb_rgba *texels, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        sb_set_texel(&texels[i], SB_TEXEL_ALPHA);
}

const char *sb_image_decode_plain(sb_arena *arena, sb_bytes data, sb_rgba *key, sb_picture *picture) {
    *picture = (sb_picture){0};
    sb_image_info info;
    const sb_decoder *decoder = NULL;
    const char *fault = inspect(data, &info, &decoder);
    if (fault)
        return fault;

    sb_decoding job = {.scratch = sb_arena_child(arena), .data = data};
    job.picture = (sb_picture){.width = info.width, .height = info.height};
    job.picture.texels = sb_alloc_raw(arena, sb_picture_area(&job.picture), sizeof(sb_rgba));
    fill_black(job.picture.texels, sb_picture_area(&job.picture));
    fill_black(job.palette, SB_COUNT(job.palette));
    fault = decoder->decode(&job);
    sb_arena_free(job.scratch);
    if (fault)
        return fault;
    if (key && job.palette_size)
        *key = nearest_entry(&job, *key);
    *picture = job.picture;
    return NULL;
}

// Returns whether any texel had the colour.
static bool clear_keyed(sb_picture *picture, sb_rgba key) {
    sb_rgba *texels = picture->texels;
    size_t area = sb_picture_area(picture);
    uint32_t color = sb_texel_bits(&key) & ~SB_TEXEL_ALPHA, any = 0;
#pragma omp simd reduction(| : any)
    for (size_t i = 0; i < area; i++) {
        uint32_t bits = sb_texel_bits(&texels[i]), match = (bits & ~SB_TEXEL_ALPHA) == color;
        sb_set_texel(&texels[i], match ? color : bits);
        any |= match;
    }
    return any;
}

void sb_image_finish(sb_arena *arena, const sb_image *image, sb_rgba key, sb_picture *picture) {
    picture->keyed = image->keyed && clear_keyed(picture, key);
    if (image->upside_down)
        sb_picture_flip(picture);
    if (picture->keyed)
        sb_picture_bleed(arena, picture);
}

const char *sb_image_decode(sb_arena *arena, const sb_image *image, sb_picture *picture) {
    sb_rgba key = image->key;
    const char *fault = sb_image_decode_plain(arena, image->data, &key, picture);
    if (!fault)
        sb_image_finish(arena, image, key, picture);
    return fault;
}

sb_alpha_mode sb_image_alpha(sb_arena *arena, const sb_image *image) {
    sb_arena *scratch = sb_arena_child(arena);
    sb_picture picture;
    sb_rgba key = image->key;
    bool decoded = !sb_image_decode_plain(scratch, image->data, &key, &picture);
    if (decoded && image->keyed)
        clear_keyed(&picture, key);
    sb_alpha_mode alpha = decoded ? sb_picture_alpha(&picture) : SB_ALPHA_AUTO;
    sb_arena_free(scratch);
    return alpha;
}
