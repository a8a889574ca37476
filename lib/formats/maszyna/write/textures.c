// Textures. The simulator either cuts a texture out at half its alpha or blends by it, and knows no colour key and no
// alpha in a colour, and sunlight ignores a colour's hue; so whatever else a material asks for is worked into the
// texels.
#include "formats/maszyna/write/writer.h"

#include "base/hash.h"
#include "base/jobs.h"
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

static uint8_t treated_alpha(int alpha, const sb_material *material, sb_alpha_mode mode) {
    if (mode == SB_ALPHA_BLEND || mode == SB_ALPHA_ADD)
        return (uint8_t)lround(alpha * (double)material->color[3]);
    if (mode == SB_ALPHA_OPAQUE)
        return 255;
    if (material->alpha_mode == SB_ALPHA_MASK && material->alpha_cutoff != 0.5F)
        return alpha >= 255.0 * material->alpha_cutoff ? 255 : 0;
    return (uint8_t)alpha;
}

static bool treat_alpha(sb_picture *picture, const sb_material *material, sb_alpha_mode mode) {
    uint8_t alphas[256];
    bool may_change = false, changed = false;
    for (int alpha = 0; alpha < 256; alpha++) {
        alphas[alpha] = treated_alpha(alpha, material, mode);
        may_change |= alphas[alpha] != alpha;
    }
    for (sb_rgba *t = picture->texels, *end = t + sb_picture_area(picture); may_change && t < end; t++) {
        changed |= alphas[t->a] != t->a;
        t->a = alphas[t->a];
    }
    return changed;
}

// Returns whether any texel changed.
static bool treat(sb_arena *scratch, sb_picture *picture, const sb_material *material, sb_mz_pass *pass) {
    sb_alpha_mode mode = sb_material_alpha(material, sb_picture_alpha(picture));
    bool changed = is_tinted(material) || mode == SB_ALPHA_ADD;
    if (is_tinted(material))
        sb_picture_tint(picture, material->color);
    if (mode == SB_ALPHA_ADD)
        sb_picture_make_glow(picture);
    changed |= treat_alpha(picture, material, mode);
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

typedef struct sb_mz_texture_job {
    sb_image image;
    sb_material material;
    const char *node; // the first that wanted it
    encoded file;
    const char *error;
} texture_job;

uint32_t sb_mz_want_texture(sb_mz_writer *writer, const sb_material *material, const char *node) {
    const sb_scene *scene = sb_model_scene(writer->model);
    treatment how = {.image = sb_image_identity_of(scene, material->image),
                     .mode = material->alpha_mode,
                     .clamp_u = material->clamp_u,
                     .clamp_v = material->clamp_v,
                     .cutoff = material->alpha_cutoff};
    memcpy(how.color, material->color, sizeof how.color);
    sb_arena *arena = writer->exporter->arena;
    uint32_t *known = sb_map_slot(&writer->textures->keys, SB_KEY(how));
    if (*known == SB_NONE) {
        sb_image image = material->image == SB_NONE ? plain_image(arena) : scene->images.at[material->image];
        SB_PUSH(writer->arena, &writer->texture_jobs, (texture_job){image, *material, node});
        *known = SB_PUSH(arena, &writer->textures->list, (sb_mz_texture){0});
    }
    return *known + 1;
}

static uint64_t area_of(void *context, uint32_t index) {
    return sb_image_area(((const texture_job *)context)[index].image.data);
}

static void run_job(void *context, uint32_t index, sb_arena *arena) {
    texture_job *job = (texture_job *)context + index;
    job->error = encode(arena, &job->image, &job->material, &job->file);
}

static sb_mz_texture add_file(sb_mz_writer *w, const texture_job *job) {
    static const char *const traits[] = {"", ":s", ":t", ":st"};
    if (job->error) {
        SB_MZ_LOSE(w, SB_DIAG_DROPPED, job->node, "texture", "the texture '%s' is left out: %s", job->image.name,
                   job->error);
        return (sb_mz_texture){0};
    }
    sb_arena *arena = w->exporter->arena;
    const sb_material *material = &job->material;
    const char *name = name_texture(w, &job->image, job->file.bytes, material);
    const char *folder = w->layout.vehicle_folder;
    folder = folder ? folder : sb_sprintf(arena, "%stextures", w->layout.root);
    const char *path = sb_path_join(arena, folder, sb_sprintf(arena, "%s.%s", name, job->file.extension));
    (shares_textures(w) ? sb_export_shared : sb_export_beside)(w->exporter, path, job->file.bytes);
    return (sb_mz_texture){sb_sprintf(arena, "%s%s", name, traits[material->clamp_u + 2 * material->clamp_v]),
                           job->file.pass};
}

void sb_mz_write_textures(sb_mz_writer *writer) {
    sb_mz_textures *all = writer->textures;
    uint32_t count = writer->texture_jobs.count;
    if (count)
        sb_run_heaviest_first(writer->exporter->arena, count, writer->exporter->options->threads, area_of, run_job,
                              writer->texture_jobs.at);
    for (uint32_t i = 0; i < count; i++)
        all->list.at[all->list.count - count + i] = add_file(writer, &writer->texture_jobs.at[i]);
    SB_EACH (sb_mz_submodel, part, writer->submodels.list) {
        if (!part->texture)
            continue;
        part->map = all->list.at[part->texture - 1].map;
        part->pass = all->list.at[part->texture - 1].pass;
    }
}
