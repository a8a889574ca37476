// Materials and images. The scene has one image for a surface, and its emission shines through that image.
#include "formats/gltf/reader.h"

#include "base/path.h"
#include "formats/gltf/records.h"

#define EDITED_COLOR (0.4 / 255) // more than a trip through an editor changes one

// ---- Images

static uint32_t load_image(gltf_reader *r, const sb_datum *image, uint32_t index) {
    const char *uri = sb_datum_text(sb_datum_get(image, "uri"));
    if (uri && !sb_str_starts_nocase(sb_str_of(uri), "data:")) {
        const char *path = sb_gltf_find_uri(r, uri);
        if (path)
            return sb_import_image(r->importer, path, (sb_image){0}, r->where);
        sb_warn(r->diags, SB_DIAG_MISSING_TEXTURE, r->where, "cannot find the image '%.200s'", uri);
        return SB_NONE;
    }
    const char *kind = sb_sprintf(r->arena, "%.*s_image", SB_FMT(sb_path_stem(r->path)));
    sb_image how = {.name = sb_gltf_name(r, image, kind, index)};
    if (uri ? sb_gltf_data_uri(r, uri, &how.data) : sb_gltf_view_bytes(r, sb_datum_get(image, "bufferView"), &how.data))
        return sb_import_embedded_image(r->importer, how, r->where);
    sb_warn(r->diags, SB_DIAG_BAD_IMAGE, r->where, "images[%u] has no bytes that can be read", index);
    return SB_NONE;
}

static const sb_datum *texture_of(gltf_reader *r, const sb_datum *reference) {
    return sb_gltf_item(r, "textures", sb_datum_get(reference, "index"));
}

static const sb_datum *source_of(const sb_datum *texture) {
    const sb_datum *source = sb_datum_get(texture, "source");
    return source ? source : sb_gltf_at(texture, "extensions/EXT_texture_webp/source");
}

static uint32_t image_of(gltf_reader *r, const sb_datum *texture) {
    const sb_datum *source = source_of(texture), *image = sb_gltf_item(r, "images", source);
    uint32_t index = sb_gltf_index(source);
    if (!image)
        return SB_NONE;
    // Stored one too high, so that an image that failed is not tried again.
    if (sb_map_get(&r->images, SB_KEY(index)) == SB_NONE)
        sb_map_put(&r->images, SB_KEY(index), load_image(r, image, index) + 1);
    return sb_map_get(&r->images, SB_KEY(index)) - 1;
}

// ---- Materials

static void lose(gltf_reader *r, const sb_material *material, const char *feature, const char *what) {
    sb_lose(r->diags, SB_DIAG_APPROXIMATED, r->where, material->name, feature, "material '%s': %s", material->name,
            what);
}

static void read_texture(gltf_reader *r, gltf_material *out, const sb_datum *reference) {
    const sb_datum *texture = texture_of(r, reference);
    const sb_datum *sampler = sb_gltf_item(r, "samplers", sb_datum_get(texture, "sampler"));
    uint32_t u = sb_gltf_index(sb_datum_get(sampler, "wrapS")), v = sb_gltf_index(sb_datum_get(sampler, "wrapT"));
    out->texture = reference;
    out->material.image = image_of(r, texture);
    out->material.clamp_u = u == GLTF_CLAMP;
    out->material.clamp_v = v == GLTF_CLAMP;
    if (u == GLTF_MIRROR || v == GLTF_MIRROR)
        lose(r, &out->material, "mirrored repeat", "the texture repeats without mirroring");
}

static void read_emission(gltf_reader *r, gltf_material *out, const sb_datum *json) {
    double emissive[3] = {0};
    sb_gltf_numbers(sb_datum_get(json, "emissiveFactor"), emissive, 3);
    sb_gltf_brightest(&out->tracks, emissive);
    if (emissive[0] <= 0 && emissive[1] <= 0 && emissive[2] <= 0)
        return;

    const sb_datum *reference = sb_datum_get(json, "emissiveTexture");
    if (reference && !out->texture)
        read_texture(r, out, reference);
    if (reference && !out->ours &&
        sb_gltf_index(source_of(texture_of(r, reference))) != sb_gltf_index(source_of(texture_of(r, out->texture)))) {
        lose(r, &out->material, "emissive texture",
             "it does not shine, since its emissive texture is not its base texture");
        return;
    }
    double strength =
        sb_gltf_number(sb_gltf_at(json, "extensions/KHR_materials_emissive_strength/emissiveStrength"), 1);
    for (size_t i = 0; i < 3; i++)
        out->material.emissive[i] = (float)sb_srgb_of_linear(emissive[i] * strength);
}

static void read_standard(gltf_reader *r, gltf_material *out, const sb_datum *json) {
    sb_material *m = &out->material;
    const sb_datum *pbr = sb_datum_get(json, "pbrMetallicRoughness");
    const sb_datum *old = sb_gltf_at(json, "extensions/KHR_materials_pbrSpecularGlossiness");
    double color[4] = {1, 1, 1, 1};
    sb_gltf_numbers(old ? sb_datum_get(old, "diffuseFactor") : sb_datum_get(pbr, "baseColorFactor"), color, 4);
    for (size_t i = 0; i < 4; i++)
        m->color[i] = (float)(i < 3 ? sb_srgb_of_linear(color[i]) : sb_clamp(color[i], 0, 1));
    const sb_datum *texture = old ? sb_datum_get(old, "diffuseTexture") : sb_datum_get(pbr, "baseColorTexture");
    if (texture)
        read_texture(r, out, texture);
    read_emission(r, out, json);

    const char *mode = sb_datum_text(sb_datum_get(json, "alphaMode"));
    sb_str word = sb_str_of(mode ? mode : "");
    m->alpha_mode = sb_str_is_nocase(word, "blend")  ? SB_ALPHA_BLEND
                    : sb_str_is_nocase(word, "mask") ? SB_ALPHA_MASK
                                                     : SB_ALPHA_OPAQUE;
    m->alpha_cutoff = (float)sb_clamp(sb_gltf_number(sb_datum_get(json, "alphaCutoff"), 0.5), 0, 1);
    m->double_sided = sb_datum_is(sb_datum_get(json, "doubleSided"), SB_JSON_TRUE);
    m->unlit = sb_gltf_at(json, "extensions/KHR_materials_unlit");
    if (sb_datum_get(json, "normalTexture") || sb_datum_get(json, "occlusionTexture") ||
        sb_datum_get(pbr, "metallicRoughnessTexture"))
        lose(r, m, "shading maps", "its normal, occlusion and roughness maps are left out");
}

static void take_edit(float *kept, const float *shown, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (fabsf(kept[i] - shown[i]) > EDITED_COLOR)
            kept[i] = shown[i];
}

static bool is_sound(const sb_material *m) {
    bool sound = m->alpha_mode <= SB_ALPHA_ADD && m->alpha_cutoff >= 0 && m->alpha_cutoff <= 1;
    for (size_t i = 0; i < 4; i++)
        sound &= m->color[i] >= 0 && m->color[i] <= 1 && m->emissive[i % 3] >= 0 && m->emissive[i % 3] <= 1;
    return sound && m->glow_half_distance_m >= 0 && m->glow_exponent <= 16;
}

// The source's own material, with the document's images and whatever somebody has plainly changed since.
static void restore(gltf_reader *r, sb_material *material, const sb_datum *ours) {
    sb_material shown = *material, kept = sb_material_default();
    sb_field_reader reader = {.arena = r->arena};
    sb_take_fields(&reader, ours, &sb_material_schema, &kept);
    if (reader.fault || !kept.name || !is_sound(&kept)) {
        sb_warn(r->diags, SB_DIAG_DAMAGED, r->where, "extras.simbake of material '%s' is wrong, and is ignored",
                shown.name);
        return;
    }
    if (!sb_datum_is(sb_datum_get(ours, "tinted"), SB_JSON_TRUE)) {
        take_edit(kept.color, shown.color, shown.alpha_mode == SB_ALPHA_BLEND ? 4 : 3);
        if (!shown.unlit && !kept.unlit && kept.alpha_mode != SB_ALPHA_ADD)
            take_edit(kept.emissive, shown.emissive, 3);
    }
    kept.image = shown.image;
    kept.night_image = SB_NONE;
    kept.double_sided = shown.double_sided;
    *material = kept;
}

const gltf_material *sb_gltf_material(gltf_reader *r, uint32_t index) {
    gltf_material *out = &r->materials.at[index];
    if (out->read)
        return out;
    const sb_datum *json = sb_datum_item(sb_datum_get(r->document, "materials"), index);
    out->read = true;
    out->material = sb_material_default();
    out->material.name = sb_gltf_name(r, json, "material", index);
    read_standard(r, out, json);
    if (out->ours)
        restore(r, &out->material, out->ours);
    // Drivers multiply a colour, so they get a white one.
    SB_EACH (const gltf_track, track, out->tracks)
        for (size_t i = 0; i < 4 && track->property == GLTF_COLOR; i++)
            out->material.color[i] = 1;
    return out;
}

// ---- Day and night

// The material that a primitive has in the variant of that name, or NULL.
static const sb_datum *variant_material(const gltf_reader *r, const sb_datum *primitive, const char *name) {
    const sb_datum *variants = sb_gltf_at(r->document, "extensions/KHR_materials_variants/variants");
    const sb_datum *mappings = sb_gltf_at(primitive, "extensions/KHR_materials_variants/mappings");
    for (size_t i = 0; i < sb_datum_count(mappings); i++) {
        const sb_datum *mapping = sb_datum_item(mappings, i), *indices = sb_datum_get(mapping, "variants");
        for (size_t k = 0; k < sb_datum_count(indices); k++) {
            const sb_datum *variant = sb_datum_item(variants, sb_gltf_index(sb_datum_item(indices, k)));
            const char *found = sb_datum_text(sb_datum_get(variant, "name"));
            if (found && sb_str_is_nocase(sb_str_of(found), name))
                return sb_datum_get(mapping, "material");
        }
    }
    return NULL;
}

static const sb_datum *day_material(const gltf_reader *r, const sb_datum *primitive) {
    const sb_datum *day = variant_material(r, primitive, "day");
    return day ? day : sb_datum_get(primitive, "material");
}

uint32_t sb_gltf_animated_material(gltf_reader *r, const sb_datum *primitive) {
    uint32_t index = sb_gltf_index(day_material(r, primitive));
    return index < r->materials.count && r->materials.at[index].tracks.count ? index : SB_NONE;
}

uint32_t sb_gltf_primitive_material(gltf_reader *r, const sb_datum *primitive, const gltf_material **source) {
    const sb_datum *day = day_material(r, primitive), *night = variant_material(r, primitive, "night");
    *source = sb_gltf_item(r, "materials", day) ? sb_gltf_material(r, sb_gltf_index(day)) : NULL;
    sb_material material = *source ? (*source)->material : sb_material_default();
    if (sb_gltf_item(r, "materials", night) && sb_gltf_index(day) != sb_gltf_index(night))
        material.night_image = sb_gltf_material(r, sb_gltf_index(night))->material.image;
    return sb_import_material(r->importer, material);
}
