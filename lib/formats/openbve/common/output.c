#include "formats/openbve/common/output.h"

#include "base/jobs.h"
#include "base/path.h"
#include "formats/image_identity.h"
#include "image/combine.h"
#include "image/jfif.h"
#include "image/png_layout.h"

// ---- Names and files

sb_bve_output sb_bve_output_of(sb_exporter *exporter) {
    sb_arena *arena = exporter->arena;
    return (sb_bve_output){
        .exporter = exporter,
        .arena = arena,
        .folder = sb_side_name(arena, sb_export_namesake(exporter)),
        .subfolder = "",
        .file_names = {.arena = arena, .ignore_case = true},
        .known_textures.arena = arena,
    };
}

const char *sb_bve_put_file(sb_bve_output *output, const char *subfolder, const char *name, const char *extension,
                            sb_bytes bytes) {
    sb_arena *arena = output->arena;
    const char *stem = sb_sprintf(arena, "%s%s", subfolder, sb_plain_name(arena, sb_str_of(name)));
    const char *file = sb_sprintf(arena, "%s.%s", sb_unique_name(arena, &output->file_names, stem), extension);
    sb_export_beside(output->exporter, sb_path_join(arena, output->folder, file), bytes);
    return file;
}

const char *sb_bve_from_main(const sb_bve_output *output, const char *file) {
    return sb_str_starts_nocase(sb_str_of(file), "../") ? file + 3 : sb_path_join(output->arena, output->folder, file);
}

// ---- Textures

// How an image is to look. OpenBVE always goes by a texture's alpha, so other modes are worked into the texels.
typedef struct treatment {
    uint32_t image;
    uint32_t keeps_key; // the object declares the key, so the texels need not show it
    uint32_t glows;     // it should be added to the picture, and can only be blended
    uint32_t sets_alpha;
    uint32_t least_opaque; // with `sets_alpha`: the alpha from which a texel is opaque, and below which it is clear
} treatment;

typedef struct sb_bve_texture {
    treatment how;
    const char *error, *extension;
    sb_bytes bytes;
    bool is_put;
    const char *file; // once it is put; NULL if it has an error
} texture;

// Returns whether any texel changed.
static bool set_alpha(sb_picture *picture, uint32_t least_opaque) {
    bool changed = false;
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++) {
        uint8_t alpha = t->a >= least_opaque ? 255 : 0;
        changed |= alpha != t->a;
        t->a = alpha;
    }
    return changed;
}

static void lift_black(sb_picture *picture) {
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++)
        if (t->a && !t->r && !t->g && !t->b)
            t->r = t->g = t->b = 1;
}

static const char *extension_of(sb_image_kind kind) {
    static const char *const extensions[] = {
        [SB_IMAGE_PNG] = "png", [SB_IMAGE_JPEG] = "jpg", [SB_IMAGE_BMP] = "bmp", [SB_IMAGE_GIF] = "gif"};
    return (size_t)kind < SB_COUNT(extensions) ? extensions[kind] : NULL;
}

// OpenBVE's own decoder misreads grey under 8 bits, interlacing at other depths, and a transparent colour.
static bool decodes_png(sb_bytes png) {
    sb_png_layout layout = sb_png_layout_of(png);
    return !(layout.grey && layout.depth < 8) && !(layout.interlaced && layout.depth != 8) &&
           (layout.indexed || !layout.has_transparency);
}

// It takes only the JPEG files that JFIF allows, and so none in CMYK.
static bool decodes_jpeg(sb_arena *arena, sb_bytes jpeg) {
    sb_arena *scratch = sb_arena_child(arena);
    bool decodes = sb_jpeg_as_jfif(scratch, jpeg).count != 0;
    sb_arena_free(scratch);
    return decodes;
}

static bool may_keep_bytes(sb_arena *arena, const sb_image *image) {
    sb_image_info info;
    if (image->upside_down || sb_image_inspect(image->data, &info) || !extension_of(info.kind))
        return false;
    return info.kind == SB_IMAGE_PNG ? decodes_png(image->data)
                                     : info.kind != SB_IMAGE_JPEG || decodes_jpeg(arena, image->data);
}

// Where black is the key, a palette's darkest entry would be taken for it, so such a PNG is written without a palette.
static const char *encode(sb_arena *arena, const sb_bve_output *output, texture *t) {
    const treatment *how = &t->how;
    const sb_image *image = &output->exporter->scene->images.at[how->image];
    sb_image_info info;
    const char *error = sb_image_inspect(image->data, &info);
    if (error)
        return error;
    // OpenBVE recognises a JPEG only by a JFIF or Exif segment at its start.
    bool unmarked = info.kind == SB_IMAGE_JPEG && image->data.at[3] != 0xE0 && image->data.at[3] != 0xE1;
    t->bytes = unmarked ? sb_jpeg_as_jfif(arena, image->data) : image->data;
    bool as_it_is =
        !how->glows && may_keep_bytes(arena, image) && (how->keeps_key || (!image->keyed && !output->black_is_key));
    t->extension = extension_of(info.kind);
    if (as_it_is && (!how->sets_alpha || !info.may_have_alpha))
        return NULL;

    sb_arena *scratch = sb_arena_child(arena);
    sb_picture picture;
    error = sb_image_decode(scratch, image, &picture);
    if (!error && ((how->sets_alpha && set_alpha(&picture, how->least_opaque)) || !as_it_is)) {
        if (how->glows) {
            sb_picture_make_glow(&picture);
            sb_picture_bleed(scratch, &picture);
        }
        if (output->black_is_key)
            lift_black(&picture);
        t->bytes = (output->black_is_key ? sb_png_encode_unindexed : sb_png_encode)(arena, &picture);
        t->extension = "png";
    }
    sb_arena_free(scratch);
    return error;
}

static uint64_t area_of(void *context, uint32_t index) {
    const sb_bve_output *output = context;
    return sb_image_area(
        output->exporter->scene->images.at[output->textures.at[output->encoded + index].how.image].data);
}

static void encode_one(void *context, uint32_t index, sb_arena *arena) {
    const sb_bve_output *output = context;
    texture *t = &output->textures.at[output->encoded + index];
    t->error = encode(arena, output, t);
}

static void encode_wanted(sb_bve_output *output) {
    uint32_t count = output->textures.count - output->encoded;
    if (count)
        sb_run_heaviest_first(output->arena, count, output->exporter->options->threads, area_of, encode_one, output);
    output->encoded += count;
}

// Returns the texture's index, or SB_NONE for no image.
static uint32_t want_texture(sb_bve_output *output, treatment how) {
    if (how.image == SB_NONE)
        return SB_NONE;
    struct {
        sb_image_identity image;
        uint32_t how[4];
    } key = {sb_image_identity_of(output->exporter->scene, how.image),
             {how.keeps_key, how.glows, how.sets_alpha, how.least_opaque}};
    uint32_t *known = sb_map_slot(&output->known_textures, SB_KEY(key));
    if (*known == SB_NONE)
        *known = SB_PUSH(output->arena, &output->textures, (texture){how});
    return *known;
}

// The exporter's scene may be another than when the texture was encoded; `image` is its number in this one.
static const char *put_texture(sb_bve_output *output, uint32_t index, uint32_t image, const char *node) {
    texture *t = index == SB_NONE ? NULL : &output->textures.at[index];
    if (!t || t->is_put)
        return t ? t->file : NULL;
    t->is_put = true;
    const char *name = output->exporter->scene->images.at[image].name;
    if (t->error)
        SB_BVE_LOSE(output, SB_DIAG_DROPPED, node, "texture", "the texture '%s' is left out: %s", name, t->error);
    else if ((t->file = sb_export_shared_image(output->exporter, t->bytes, t->extension)))
        t->file = sb_path_join(output->arena, "..", t->file);
    else
        t->file = sb_bve_put_file(output, output->subfolder, sb_str_copy(output->arena, sb_path_stem(name)),
                                  t->extension, t->bytes);
    return t->file;
}

static bool has_key(const sb_image *image, sb_rgba key) {
    return image->keyed && image->key.r == key.r && image->key.g == key.g && image->key.b == key.b;
}

typedef struct texture_pair {
    uint32_t day, night;
    const sb_rgba *key;
} texture_pair;

static texture_pair want_textures(sb_bve_output *output, const sb_material *material) {
    if (material->image == SB_NONE)
        return (texture_pair){SB_NONE, SB_NONE};
    const sb_image *images = output->exporter->scene->images.at, *day = &images[material->image];
    uint32_t night = output->black_is_key ? SB_NONE : material->night_image;
    sb_rgba key = output->black_is_key ? (sb_rgba){0} : day->key;

    treatment how = {.image = material->image, .glows = output->only_blends && material->alpha_mode == SB_ALPHA_ADD};
    how.sets_alpha = material->alpha_mode == SB_ALPHA_OPAQUE || material->alpha_mode == SB_ALPHA_MASK;
    if (material->alpha_mode == SB_ALPHA_MASK)
        how.least_opaque = (uint32_t)ceil(sb_clamp(material->alpha_cutoff, 0, 1) * 255);
    how.keeps_key =
        !how.sets_alpha && !how.glows && has_key(day, key) && may_keep_bytes(output->arena, day) &&
        (night == SB_NONE || (has_key(&images[night], key) && may_keep_bytes(output->arena, &images[night])));

    texture_pair pair = {want_texture(output, how), .key = how.keeps_key ? &day->key : NULL};
    how.image = night;
    pair.night = want_texture(output, how);
    return pair;
}

// The first texture brings those of all the scene's materials with it, so that they are encoded on all cores.
sb_bve_textures sb_bve_put_textures(sb_bve_output *output, const sb_material *material, const char *node) {
    texture_pair pair = want_textures(output, material);
    if (pair.day != SB_NONE && !output->encoded)
        SB_EACH (const sb_material, other, output->exporter->scene->materials)
            want_textures(output, other);
    encode_wanted(output);
    const char *day = put_texture(output, pair.day, material->image, node);
    return (sb_bve_textures){day, day ? put_texture(output, pair.night, material->night_image, node) : NULL, pair.key};
}
