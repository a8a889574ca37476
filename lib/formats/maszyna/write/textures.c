// Textures. The simulator either cuts a texture out at half its alpha or blends by it, and knows no colour key and no
// alpha in a colour, and sunlight ignores a colour's hue; so whatever else a material asks for is worked into the
// texels.
#include "formats/maszyna/write/writer.h"

#include "base/hash.h"
#include "base/path.h"
#include "formats/image_identity.h"
#include "image/combine.h"
#include "image/png_layout.h"

// All that makes one written texture differ from another. Wrapping is included, since the simulator loads a file once,
// with the wrapping of its first use.
typedef struct treatment {
    sb_image_identity image;
    uint32_t mode, clamp_u, clamp_v;
    float color[4], cutoff;
} treatment;

// The simulator's decoders are stricter than simbake's, so only files that are known to suit them are copied unchanged.
static const char *extension_as_it_is(const sb_image *image, sb_image_kind kind) {
    if (image->keyed)
        return NULL;
    if (kind == SB_IMAGE_DDS || image->upside_down)
        return kind == SB_IMAGE_DDS && image->upside_down ? "dds" : NULL;
    if (!sb_image_is_intact(image->data))
        return NULL;
    if (kind != SB_IMAGE_PNG)
        return "jpg";
    sb_png_layout layout = sb_png_layout_of(image->data);
    return layout.grey && (layout.has_alpha_channel || layout.has_transparency) ? NULL : "png"; // that alpha is lost
}

static bool is_tinted(const sb_material *material) {
    return material->color[0] < 1 || material->color[1] < 1 || material->color[2] < 1;
}

static sb_rgba treated(sb_rgba t, const sb_material *material, sb_alpha_mode mode) {
    if (mode == SB_ALPHA_BLEND || mode == SB_ALPHA_ADD)
        t.a = (uint8_t)lround(t.a * (double)material->color[3]);
    else if (mode == SB_ALPHA_OPAQUE)
        t.a = 255;
    else if (material->alpha_mode == SB_ALPHA_MASK && material->alpha_cutoff != 0.5F)
        t.a = t.a >= 255.0 * material->alpha_cutoff ? 255 : 0;
    return t;
}

// Returns whether any texel changed.
static bool treat(sb_arena *scratch, sb_picture *picture, const sb_material *material, sb_mz_pass *pass) {
    sb_alpha_mode mode = sb_material_alpha(material, sb_picture_alpha(picture));
    bool changed = is_tinted(material) || mode == SB_ALPHA_ADD;
    if (is_tinted(material))
        sb_picture_tint(picture, material->color);
    if (mode == SB_ALPHA_ADD)
        sb_picture_make_glow(picture);
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); t < end; t++) {
        sb_rgba now = treated(*t, material, mode);
        changed |= memcmp(&now, t, sizeof now) != 0;
        *t = now;
    }
    if (mode == SB_ALPHA_ADD)
        sb_picture_bleed(scratch, picture);
    *pass = mode == SB_ALPHA_BLEND || mode == SB_ALPHA_ADD ? SB_MZ_BLENDED : SB_MZ_CUT_OUT;
    return changed;
}

typedef struct encoded {
    sb_bytes bytes;
    const char *extension;
    sb_mz_pass pass;
} encoded;

static const char *encode(sb_arena *arena, const sb_image *image, const sb_material *material, encoded *file) {
    sb_image_info info;
    const char *error = sb_image_inspect(image->data, &info);
    if (error)
        return error;
    *file = (encoded){image->data, extension_as_it_is(image, info.kind), SB_MZ_CUT_OUT};
    if (file->extension && !info.may_have_alpha && material->color[3] >= 1 && !is_tinted(material) &&
        material->alpha_mode != SB_ALPHA_ADD)
        return NULL;
    sb_arena *scratch = sb_arena_child(arena);
    sb_picture picture;
    error = sb_image_decode(scratch, image, &picture);
    if (!error && (treat(scratch, &picture, material, &file->pass) || !file->extension)) {
        file->bytes = sb_png_encode(arena, &picture);
        file->extension = "png";
    }
    sb_arena_free(scratch);
    return error;
}

static bool shares_textures(const sb_mz_writer *w) {
    return w->exporter->options->texture_folder && !w->layout.vehicle_folder;
}

// A shared texture folder has to be inside `textures` too, and needs a copy of an image for each wrapping mode.
static const char *name_texture(sb_mz_writer *w, const sb_image *image, sb_bytes bytes, const sb_material *material) {
    if (shares_textures(w))
        return sb_sprintf(w->arena, "%s/%016llx%s%s",
                          sb_mz_plain_name(w->arena, sb_str_of(sb_path_name(w->exporter->options->texture_folder))),
                          (unsigned long long)sb_hash(bytes.at, bytes.count), material->clamp_u ? "s" : "",
                          material->clamp_v ? "t" : "");
    const char *stem = sb_mz_plain_name(w->arena, sb_path_stem(image->name));
    return sb_sprintf(w->arena, "%s%c%s", w->layout.title, w->layout.vehicle_folder ? '-' : '/',
                      sb_unique_name(w->exporter->arena, &w->textures->names, stem));
}

static sb_image plain_image(sb_arena *arena) {
    sb_picture white = sb_picture_filled(arena, (sb_rgba){255, 255, 255, 255});
    return (sb_image){.name = "plain", .data = sb_png_encode(arena, &white)};
}

static sb_mz_texture add_texture(sb_mz_writer *w, const sb_material *material, const char *node) {
    static const char *const traits[] = {"", ":s", ":t", ":st"};
    sb_arena *arena = w->exporter->arena;
    const sb_image image =
        material->image == SB_NONE ? plain_image(arena) : sb_model_scene(w->model)->images.at[material->image];
    encoded file;
    const char *error = encode(arena, &image, material, &file);
    if (error) {
        SB_MZ_LOSE(w, SB_DIAG_DROPPED, node, "texture", "the texture '%s' is left out: %s", image.name, error);
        return (sb_mz_texture){0};
    }
    const char *name = name_texture(w, &image, file.bytes, material);
    const char *folder = w->layout.vehicle_folder;
    folder = folder ? folder : sb_sprintf(arena, "%stextures", w->layout.root);
    const char *path = sb_path_join(arena, folder, sb_sprintf(arena, "%s.%s", name, file.extension));
    (shares_textures(w) ? sb_export_shared : sb_export_beside)(w->exporter, path, file.bytes);
    return (sb_mz_texture){sb_sprintf(arena, "%s%s", name, traits[material->clamp_u + 2 * material->clamp_v]),
                           file.pass};
}

sb_mz_texture sb_mz_write_texture(sb_mz_writer *writer, const sb_material *material, const char *node) {
    treatment how = {.image = sb_image_identity_of(sb_model_scene(writer->model), material->image),
                     .mode = material->alpha_mode,
                     .clamp_u = material->clamp_u,
                     .clamp_v = material->clamp_v,
                     .cutoff = material->alpha_cutoff};
    memcpy(how.color, material->color, sizeof how.color);
    uint32_t *known = sb_map_slot(&writer->textures->keys, SB_KEY(how));
    if (*known == SB_NONE) {
        sb_mz_texture texture = add_texture(writer, material, node);
        *known = SB_PUSH(writer->exporter->arena, &writer->textures->list, texture);
    }
    return writer->textures->list.at[*known];
}
