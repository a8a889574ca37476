#include "formats/openbve/common/output.h"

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
        .textures.arena = arena,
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

static bool may_keep_bytes(const sb_bve_output *output, const sb_image *image) {
    sb_image_info info;
    if (image->upside_down || sb_image_inspect(image->data, &info) || !extension_of(info.kind))
        return false;
    return info.kind == SB_IMAGE_PNG ? decodes_png(image->data)
                                     : info.kind != SB_IMAGE_JPEG || decodes_jpeg(output->arena, image->data);
}

// Where black is the key, a palette's darkest entry would be taken for it, so such a PNG is written without a palette.
static const char *encode(sb_bve_output *output, const treatment *how, sb_bytes *bytes, const char **extension) {
    const sb_image *image = &output->exporter->scene->images.at[how->image];
    sb_image_info info;
    const char *error = sb_image_inspect(image->data, &info);
    if (error)
        return error;
    // OpenBVE recognises a JPEG only by a JFIF or Exif segment at its start.
    bool unmarked = info.kind == SB_IMAGE_JPEG && image->data.at[3] != 0xE0 && image->data.at[3] != 0xE1;
    *bytes = unmarked ? sb_jpeg_as_jfif(output->arena, image->data) : image->data;
    bool as_it_is =
        !how->glows && may_keep_bytes(output, image) && (how->keeps_key || (!image->keyed && !output->black_is_key));
    *extension = extension_of(info.kind);
    if (as_it_is && (!how->sets_alpha || !info.may_have_alpha))
        return NULL;

    sb_arena *scratch = sb_arena_child(output->arena);
    sb_picture picture;
    error = sb_image_decode(scratch, image, &picture);
    if (!error && ((how->sets_alpha && set_alpha(&picture, how->least_opaque)) || !as_it_is)) {
        if (how->glows) {
            sb_picture_make_glow(&picture);
            sb_picture_bleed(scratch, &picture);
        }
        if (output->black_is_key)
            lift_black(&picture);
        *bytes = (output->black_is_key ? sb_png_encode_unindexed : sb_png_encode)(output->arena, &picture);
        *extension = "png";
    }
    sb_arena_free(scratch);
    return error;
}

static const char *put_texture(sb_bve_output *output, treatment how, const char *node) {
    if (how.image == SB_NONE)
        return NULL;
    struct {
        sb_image_identity image;
        uint32_t how[4];
    } key = {sb_image_identity_of(output->exporter->scene, how.image),
             {how.keeps_key, how.glows, how.sets_alpha, how.least_opaque}};
    uint32_t *known = sb_map_slot(&output->textures, SB_KEY(key));
    if (*known != SB_NONE)
        return output->texture_names.at[*known];

    const char *name = output->exporter->scene->images.at[how.image].name, *extension, *file = NULL;
    sb_bytes bytes;
    const char *error = encode(output, &how, &bytes, &extension);
    if (error)
        SB_BVE_LOSE(output, SB_DIAG_DROPPED, node, "texture", "the texture '%s' is left out: %s", name, error);
    else if ((file = sb_export_shared_image(output->exporter, bytes, extension)))
        file = sb_path_join(output->arena, "..", file);
    else
        file = sb_bve_put_file(output, output->subfolder, sb_str_copy(output->arena, sb_path_stem(name)), extension,
                               bytes);
    *known = SB_PUSH(output->arena, &output->texture_names, file);
    return file;
}

static bool has_key(const sb_image *image, sb_rgba key) {
    return image->keyed && image->key.r == key.r && image->key.g == key.g && image->key.b == key.b;
}

sb_bve_textures sb_bve_put_textures(sb_bve_output *output, const sb_material *material, const char *node) {
    if (material->image == SB_NONE)
        return (sb_bve_textures){0};
    const sb_image *images = output->exporter->scene->images.at, *day = &images[material->image];
    uint32_t night = output->black_is_key ? SB_NONE : material->night_image;
    sb_rgba key = output->black_is_key ? (sb_rgba){0} : day->key;

    treatment how = {.image = material->image, .glows = output->only_blends && material->alpha_mode == SB_ALPHA_ADD};
    how.sets_alpha = material->alpha_mode == SB_ALPHA_OPAQUE || material->alpha_mode == SB_ALPHA_MASK;
    if (material->alpha_mode == SB_ALPHA_MASK)
        how.least_opaque = (uint32_t)ceil(sb_clamp(material->alpha_cutoff, 0, 1) * 255);
    how.keeps_key = !how.sets_alpha && !how.glows && has_key(day, key) && may_keep_bytes(output, day) &&
                    (night == SB_NONE || (has_key(&images[night], key) && may_keep_bytes(output, &images[night])));

    sb_bve_textures textures = {put_texture(output, how, node), .key = how.keeps_key ? &day->key : NULL};
    how.image = night;
    textures.night = textures.day ? put_texture(output, how, node) : NULL;
    return textures;
}
