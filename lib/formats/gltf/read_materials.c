// Materials. A texture's transform is worked into the vertices, so each different one takes a set of coordinates.
#include "formats/gltf/reader.h"

#include "formats/gltf/records.h"
#include "scene/slots.h"

#define EDITED_COLOR (0.4 / 255) // above the rounding error of a round trip through an editor

// ---- Textures

// Whether drivers shift a texture: ours, or those of the material's tracks. They shift set 0, which the first takes.
static bool is_shifted(const gltf_material *material, const sb_datum *reference, sb_slot slot) {
    bool has_transform = sb_gltf_at(reference, "extensions/KHR_texture_transform");
    if (sb_datum_is(sb_datum_get(material->ours, "shifted"), SB_JSON_TRUE))
        return has_transform || !material->mappings.count;
    SB_EACH (const gltf_track, track, material->tracks)
        if (track->property == GLTF_OFFSET)
            return !material->mappings.count || (slot == SB_SLOT_EMISSIVE && has_transform);
    return false;
}

static uint32_t uv_set_for(gltf_material *material, const sb_datum *reference, sb_slot slot) {
    gltf_mapping mapping = sb_gltf_mapping(reference, is_shifted(material, reference, slot));
    gltf_mappings *all = &material->mappings;
    uint32_t set = 0;
    while (set < all->count && !sb_gltf_same_mapping(&all->at[set], &mapping))
        set++;
    if (set == all->count)
        all->at[all->count++] = mapping;
    return set;
}

// Its image is SB_NONE if there is no reference, or none that can be read.
static sb_texture read_texture(gltf_reader *r, gltf_material *out, const sb_datum *reference, sb_slot slot) {
    sb_texture texture = sb_gltf_texture(r, reference, slot);
    if (reference)
        texture.uv_set = uv_set_for(out, reference, slot);
    return texture;
}

static void add_map(gltf_reader *r, gltf_material *out, sb_texture map) {
    if (map.image != SB_NONE)
        SB_PUSH(r->scene->arena, &out->material.textures, map);
}

// ---- The standard fields

static void read_base(gltf_reader *r, gltf_material *out, const sb_datum *json) {
    sb_material *m = &out->material;
    const sb_datum *pbr = sb_datum_get(json, "pbrMetallicRoughness");
    const sb_datum *old = sb_gltf_at(json, "extensions/KHR_materials_pbrSpecularGlossiness");
    double color[4] = {1, 1, 1, 1};
    sb_gltf_numbers(old ? sb_datum_get(old, "diffuseFactor") : sb_datum_get(pbr, "baseColorFactor"), color, 4);
    for (size_t i = 0; i < 4; i++)
        m->color[i] = (float)(i < 3 ? sb_srgb_of_linear(color[i]) : sb_clamp(color[i], 0, 1));
    const sb_datum *reference = old ? sb_datum_get(old, "diffuseTexture") : sb_datum_get(pbr, "baseColorTexture");
    sb_texture base = read_texture(r, out, reference, SB_SLOT_BASE);
    sb_texture mask = read_texture(r, out, sb_gltf_at(json, "extras/" GLTF_OPACITY_TEXTURE), SB_SLOT_BASE);
    m->image = mask.image == SB_NONE || mask.image == base.image ? base.image
                                                                 : sb_gltf_masked_image(r, base.image, mask.image);
    if (mask.uv_set)
        sb_lose(r->diags, SB_DIAG_APPROXIMATED, r->where, m->name, "opacity map",
                "material '%s': its opacity map is laid out like its texture", m->name);
    m->clamp_u = base.clamp_u;
    m->clamp_v = base.clamp_v;
    m->sampling = base.sampling;

    const char *mode = sb_datum_text(sb_datum_get(json, "alphaMode"));
    sb_str word = sb_str_of(mode ? mode : "");
    m->alpha_mode = sb_str_is_nocase(word, "blend")  ? SB_ALPHA_BLEND
                    : sb_str_is_nocase(word, "mask") ? SB_ALPHA_MASK
                                                     : SB_ALPHA_OPAQUE;
    m->alpha_cutoff = (float)sb_clamp(sb_gltf_number(sb_datum_get(json, "alphaCutoff"), 0.5), 0, 1);
    m->double_sided = sb_datum_is(sb_datum_get(json, "doubleSided"), SB_JSON_TRUE);
    m->unlit = sb_gltf_at(json, "extensions/KHR_materials_unlit");
}

// We write the simulators' emission with the base texture as its map, of which an editor may have made a copy.
static bool shines_through_base(const gltf_material *material, const sb_texture *map) {
    if (map->image == material->material.image && map->uv_set == 0)
        return true;
    return map->image != SB_NONE && material->material.image != SB_NONE && sb_datum_get(material->ours, "emissive") &&
           !sb_datum_get(material->ours, "emission_adds");
}

static void read_emission(gltf_reader *r, gltf_material *out, const sb_datum *json) {
    sb_material *m = &out->material;
    double emissive[3] = {0};
    sb_gltf_numbers(sb_datum_get(json, "emissiveFactor"), emissive, 3);
    out->emissive_strength =
        sb_gltf_number(sb_gltf_at(json, "extensions/KHR_materials_emissive_strength/emissiveStrength"), 1);
    bool animated = sb_gltf_brightest(&out->tracks, emissive);
    double brightest = fmax(emissive[0], fmax(emissive[1], emissive[2])) * out->emissive_strength;
    if (!(brightest > 0 && out->emissive_strength > 0))
        return;

    const sb_datum *reference = sb_datum_get(json, "emissiveTexture");
    sb_texture map = read_texture(r, out, reference, SB_SLOT_EMISSIVE);
    if (reference && map.image == SB_NONE) // without its map the whole surface would shine
        return;
    for (size_t i = 0; i < 3; i++)
        m->emissive[i] = (float)sb_srgb_of_linear(emissive[i] * out->emissive_strength / fmax(brightest, 1));
    m->emissive_strength = gltf_float(brightest) > 1 && !animated ? gltf_float(brightest) : 0;
    m->emission_adds = !shines_through_base(out, &map);
    if (m->emission_adds)
        add_map(r, out, map);
}

static float factor_at(const sb_datum *json, const char *path, double otherwise) {
    return (float)sb_clamp(sb_gltf_number(sb_gltf_at(json, path), otherwise), 0, 1);
}

static void read_physical(gltf_reader *r, gltf_material *out, const sb_datum *json) {
    sb_material *m = &out->material;
    const sb_datum *old = sb_gltf_at(json, "extensions/KHR_materials_pbrSpecularGlossiness");
    float metallic = old ? 0 : factor_at(json, "pbrMetallicRoughness/metallicFactor", 1);
    float roughness =
        old ? 1 - factor_at(old, "glossinessFactor", 1) : factor_at(json, "pbrMetallicRoughness/roughnessFactor", 1);
    float ior = (float)sb_gltf_number(sb_gltf_at(json, "extensions/KHR_materials_ior/ior"), 0);
    m->transmission = factor_at(json, "extensions/KHR_materials_transmission/transmissionFactor", 0);
    m->ior = ior >= 1 ? ior : 0;
    for (sb_slot slot = SB_SLOT_NORMAL; slot <= SB_SLOT_TRANSMISSION; slot++)
        add_map(r, out, read_texture(r, out, sb_gltf_at(json, sb_gltf_slots[slot].path), slot));
    m->pbr = metallic > 0 || roughness < 1 || m->transmission > 0 || m->ior > 0 ||
             sb_material_texture(m, SB_SLOT_METALLIC_ROUGHNESS).image != SB_NONE;
    m->metallic = metallic;
    m->roughness = m->pbr ? roughness : 0;
    if (sb_datum_get(old, "specularGlossinessTexture"))
        sb_lose(r->diags, SB_DIAG_DROPPED, r->where, m->name, "specular map",
                "material '%s': its specular and glossiness map is left out", m->name);
}

// ---- What our writer left in `extras`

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

// The source's own material, with what glTF holds exactly, and whatever else somebody has plainly changed since.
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
    sb_gltf_copy_native_fields(&kept, &shown);
    kept.double_sided = shown.double_sided;
    kept.emission_adds = shown.emission_adds;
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
    read_base(r, out, json);
    if (!out->material.unlit) {
        read_emission(r, out, json);
        read_physical(r, out, json);
    }
    if (out->ours)
        restore(r, &out->material, out->ours);
    // Drivers multiply the material's colour, so an animated colour is white in the material.
    SB_EACH (const gltf_track, track, out->tracks)
        for (size_t i = 0; i < 4 && track->property == GLTF_COLOR; i++)
            out->material.color[i] = 1;
    return out;
}
