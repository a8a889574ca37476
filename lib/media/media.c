// The entries of simbake/media.h. Each result owns the arena that it was made in.
#include "simbake/media.h"

#include "base/diag.h"
#include "image/image.h"
#include "sound/sound.h"

typedef struct owned {
    union {
        sb_texels texels;
        sb_bytes png;
        sb_samples samples;
    } as;
    sb_arena *arena;
} owned;

typedef struct call {
    bool (*make)(const struct call *c);
    const char *name;
    const void *source;
    uint32_t most_side;
    sb_diags *diags;
    sb_arena *arena;
    owned *result;
} call;

static bool run(void *context) {
    call *c = context;
    c->result = SB_NEW(c->arena, owned, 1);
    c->result->arena = c->arena;
    return c->make(c);
}

static void *make_owned(call *c) {
    c->arena = sb_arena_new();
    if (sb_guard(c->arena, c->diags, c->name, run, c))
        return c->result;
    sb_arena_free(c->arena);
    return NULL;
}

static void free_owned(void *result) {
    if (result)
        sb_arena_free(((owned *)result)->arena);
}

// ---- Images

static bool decode_image(const call *c) {
    sb_arena *holder = sb_arena_child(c->arena);
    sb_picture picture;
    const char *problem = sb_image_decode(holder, c->source, &picture);
    if (problem)
        return sb_fail(c->diags, SB_DIAG_BAD_IMAGE, sb_in_file(c->name), "cannot decode this image: %s", problem);
    if (picture.incomplete)
        sb_warn(c->diags, SB_DIAG_BAD_IMAGE, sb_in_file(c->name),
                "the image is cut short or damaged; what it lacks is filled in");
    sb_alpha_mode alpha = sb_picture_alpha(&picture);
    while (SB_MAX(picture.width, picture.height) > SB_MAX(c->most_side, 1)) {
        sb_arena *larger = holder;
        holder = sb_arena_child(c->arena);
        picture = sb_picture_halve(holder, &picture);
        sb_arena_free(larger);
    }
    c->result->as.texels = (sb_texels){picture.width, picture.height, picture.texels, alpha};
    return true;
}

sb_texels *sb_texels_decode_within(const sb_image *image, uint32_t most_side, sb_diags *diags) {
    return make_owned(&(call){decode_image, image->name, image, most_side, diags});
}

sb_texels *sb_texels_decode(const sb_image *image, sb_diags *diags) {
    return sb_texels_decode_within(image, SB_LIMIT_IMAGE_SIDE, diags);
}

static bool halve(const call *c) {
    const sb_texels *from = c->source;
    sb_picture half = sb_picture_halve(
        c->arena, &(sb_picture){.width = from->width, .height = from->height, .texels = (sb_rgba *)from->at});
    c->result->as.texels = (sb_texels){half.width, half.height, half.texels, from->alpha};
    return true;
}

sb_texels *sb_texels_halve(const sb_texels *texels, sb_diags *diags) {
    return make_owned(&(call){.make = halve, .source = texels, .diags = diags});
}

void sb_texels_free(sb_texels *texels) {
    free_owned(texels);
}

static bool encode_png(const call *c) {
    const sb_picture *picture = c->source;
    if (!sb_picture_area(picture) || SB_MAX(picture->width, picture->height) > SB_LIMIT_IMAGE_SIDE)
        return sb_fail(c->diags, SB_DIAG_BAD_VALUE, SB_NOWHERE, "a picture's sides must be from 1 to %u texels",
                       SB_LIMIT_IMAGE_SIDE);
    c->result->as.png = sb_png_encode(c->arena, picture);
    return true;
}

sb_bytes *sb_png_new(const sb_rgba *texels, uint32_t width, uint32_t height, sb_diags *diags) {
    sb_picture picture = {.width = width, .height = height, .texels = (sb_rgba *)texels};
    return make_owned(&(call){.make = encode_png, .source = &picture, .diags = diags});
}

void sb_png_free(sb_bytes *png) {
    free_owned(png);
}

// ---- Sounds

static bool decode_sound(const call *c) {
    const sb_sound *sound = c->source;
    sb_wave wave;
    const char *problem = sb_sound_decode(c->arena, sound->data, &wave);
    c->result->as.samples = (sb_samples){(uint32_t)wave.rate_hz, wave.samples.count, wave.samples.at};
    return !problem || sb_fail(c->diags, SB_DIAG_DAMAGED, sb_in_file(c->name), "cannot decode this sound: %s", problem);
}

sb_samples *sb_samples_decode(const sb_sound *sound, sb_diags *diags) {
    return make_owned(&(call){.make = decode_sound, .name = sound->name, .source = sound, .diags = diags});
}

void sb_samples_free(sb_samples *samples) {
    free_owned(samples);
}
