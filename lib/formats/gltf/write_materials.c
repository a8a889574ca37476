// The scene draws  texel * clamp(emissive + color * light);  a rough, non-metallic material is the nearest to that.
#include "formats/gltf/writer.h"

#include "image/image.h"

typedef struct painter {
    gltf_writer *w;
    sb_map textures;
    uint32_t samplers[4]; // by clamp_u + 2 * clamp_v; one more than the index
} painter;

uint32_t sb_gltf_paint(gltf_writer *w, gltf_paint paint) {
    uint32_t *index = sb_map_slot(&w->known_paints, SB_KEY(paint));
    if (*index == SB_NONE) {
        *index = SB_PUSH(w->arena, &w->paints, paint);
        if (paint.subject != SB_NONE)
            SB_PUSH(w->arena, &w->targets[paint.subject].paints, *index);
    }
    return *index;
}

static gltf_picture *picture_of(const gltf_writer *w, const gltf_paint *paint) {
    const sb_material *material = &w->scene->materials.at[paint->material];
    uint32_t image = paint->night ? material->night_image : material->image;
    return image == SB_NONE ? NULL : &w->pictures[2 * (size_t)image + (material->alpha_mode == SB_ALPHA_ADD)];
}

// The least or greatest that a number of a paint's look ever is.
static double look_bound(const gltf_writer *w, const gltf_paint *paint, size_t number, bool high) {
    if (paint->subject == SB_NONE)
        return paint->look.at[number];
    const sb_subject *subject = &w->recording->subjects.at[paint->subject];
    return (high ? subject->high : subject->low)[number];
}

static bool takes_no_light(const sb_material *material) {
    return material->unlit || material->alpha_mode == SB_ALPHA_ADD;
}

gltf_shading sb_gltf_shading(const gltf_writer *w, const gltf_paint *paint) {
    const sb_material *m = &w->scene->materials.at[paint->material];
    const gltf_picture *picture = picture_of(w, paint);
    bool emits = false, saturated = true, brighter_than_color = false;
    for (size_t i = 0; i < 3; i++) {
        double most = m->emissive[i] * look_bound(w, paint, SB_LOOK_EMISSION, true);
        emits |= most > 0;
        saturated &= m->emissive[i] * look_bound(w, paint, SB_LOOK_EMISSION, false) >= 1;
        brighter_than_color |= most > 0 && m->color[i] < 1;
    }
    gltf_shading shading = {.unlit = (takes_no_light(m) || saturated) && !brighter_than_color,
                            .textured = picture && picture->index != SB_NONE};
    shading.emissive = emits && !shading.unlit;
    for (size_t i = SB_LOOK_U; i <= SB_LOOK_V; i++)
        shading.shifted |=
            shading.textured && (look_bound(w, paint, i, false) != 0 || look_bound(w, paint, i, true) != 0);
    return shading;
}

gltf_factors sb_gltf_factors(const gltf_writer *w, const gltf_paint *paint, const double *look) {
    const sb_material *m = &w->scene->materials.at[paint->material];
    gltf_factors factors = {.color[3] = sb_clamp(m->color[3] * look[SB_LOOK_ALPHA], 0, 1),
                            .offset = {look[SB_LOOK_U], look[SB_LOOK_V]}};
    for (size_t i = 0; i < 3; i++) {
        double color = m->color[i] * look[SB_LOOK_RED + i];
        factors.color[i] = sb_linear_of_srgb(color);
        factors.emissive[i] =
            sb_linear_of_srgb(m->emissive[i] * look[SB_LOOK_EMISSION] + (takes_no_light(m) ? color : 0));
    }
    return factors;
}

static uint32_t sampler_of(painter *p, const sb_material *material) {
    uint32_t *known = &p->samplers[material->clamp_u + 2 * material->clamp_v];
    if (!*known) {
        enum { LINEAR = 9729, LINEAR_MIPMAP_LINEAR = 9987 };
        sb_json *json = sb_gltf_begin(p->w, GLTF_SAMPLERS);
        sb_json_integer(json, "magFilter", LINEAR);
        sb_json_integer(json, "minFilter", LINEAR_MIPMAP_LINEAR);
        sb_json_integer(json, "wrapS", material->clamp_u ? GLTF_CLAMP : GLTF_REPEAT);
        sb_json_integer(json, "wrapT", material->clamp_v ? GLTF_CLAMP : GLTF_REPEAT);
        sb_json_end_object(json);
        *known = p->w->lists[GLTF_SAMPLERS].count;
    }
    return *known - 1;
}

static uint32_t texture_of(painter *p, const gltf_paint *paint) {
    uint32_t key[] = {picture_of(p->w, paint)->index, sampler_of(p, &p->w->scene->materials.at[paint->material])};
    uint32_t *index = sb_map_slot(&p->textures, SB_KEY(key));
    if (*index == SB_NONE) {
        *index = p->w->lists[GLTF_TEXTURES].count;
        sb_json *json = sb_gltf_begin(p->w, GLTF_TEXTURES);
        sb_json_integer(json, "source", key[0]);
        sb_json_integer(json, "sampler", key[1]);
        sb_json_end_object(json);
    }
    return *index;
}

static void put_texture(painter *p, sb_json *json, const char *key, const gltf_paint *paint, bool shifted) {
    sb_json_object(json, key);
    sb_json_integer(json, "index", texture_of(p, paint));
    if (shifted) {
        sb_gltf_extension(p->w, json, GLTF_TRANSFORM);
        sb_gltf_floats(json, "offset", &paint->look.at[SB_LOOK_U], 2);
        sb_gltf_end_extension(json);
    }
    sb_json_end_object(json);
}

static void put_alpha_mode(const gltf_writer *w, sb_json *json, const gltf_paint *paint) {
    sb_material material = w->scene->materials.at[paint->material];
    const gltf_picture *picture = picture_of(w, paint);
    double least = look_bound(w, paint, SB_LOOK_ALPHA, false);
    sb_alpha_mode of_texels = paint->vertex_alpha ? SB_ALPHA_BLEND : picture ? picture->alpha : SB_ALPHA_OPAQUE;
    if (least < 1 && material.alpha_mode != SB_ALPHA_ADD)
        material.alpha_mode = SB_ALPHA_BLEND;
    sb_alpha_mode mode = sb_material_alpha(&material, of_texels);
    if (mode == SB_ALPHA_OPAQUE)
        return;
    sb_json_string(json, "alphaMode", mode == SB_ALPHA_MASK ? "MASK" : "BLEND");
    if (material.alpha_mode == SB_ALPHA_MASK && material.alpha_cutoff != 0.5F)
        sb_json_float(json, "alphaCutoff", fmaxf(material.alpha_cutoff, 0));
}

static void put_material(painter *p, const gltf_paint *paint) {
    gltf_writer *w = p->w;
    const sb_material *material = &w->scene->materials.at[paint->material];
    gltf_shading shading = sb_gltf_shading(w, paint);
    gltf_factors factors = sb_gltf_factors(w, paint, paint->look.at);

    sb_json *json = sb_gltf_begin(w, GLTF_MATERIALS);
    sb_json_string(json, "name", paint->night ? sb_sprintf(w->arena, "%s_night", material->name) : material->name);
    sb_json_object(json, "pbrMetallicRoughness");
    sb_gltf_floats(json, "baseColorFactor", factors.color, 4);
    if (shading.textured)
        put_texture(p, json, "baseColorTexture", paint, shading.shifted);
    sb_json_integer(json, "metallicFactor", 0);
    sb_json_end_object(json);
    if (shading.emissive)
        sb_gltf_floats(json, "emissiveFactor", factors.emissive, 3);
    if (shading.emissive && shading.textured)
        put_texture(p, json, "emissiveTexture", paint, shading.shifted);
    put_alpha_mode(w, json, paint);
    if (material->double_sided)
        sb_json_bool(json, "doubleSided", true);
    if (shading.unlit) {
        sb_gltf_extension(w, json, GLTF_UNLIT);
        sb_gltf_end_extension(json);
    }
    sb_gltf_extras(json, sb_gltf_material_extras(w, paint));
    sb_json_end_object(json);
}

void sb_gltf_write_materials(gltf_writer *w) {
    w->pictures = SB_NEW(w->arena, gltf_picture, 2 * (size_t)w->scene->images.count);
    SB_EACH (const gltf_paint, paint, w->paints) {
        gltf_picture *picture = picture_of(w, paint);
        if (picture)
            picture->wanted = true;
    }
    sb_gltf_write_images(w);

    painter p = {.w = w, .textures = {.arena = w->arena}};
    SB_EACH (const gltf_paint, paint, w->paints)
        put_material(&p, paint);
}
