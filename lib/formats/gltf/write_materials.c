// Materials. The simulators' shading,  texel * clamp(emissive + color * light),  is nearest to a rough non-metal.
#include "formats/gltf/writer.h"

#include "image/image.h"

uint32_t sb_gltf_material_index(gltf_writer *w, gltf_material_instance instance) {
    uint32_t *index = sb_map_slot(&w->known_materials, SB_KEY(instance));
    if (*index == SB_NONE) {
        *index = SB_PUSH(w->arena, &w->materials, instance);
        if (instance.track != SB_NONE)
            SB_PUSH(w->arena, &w->targets[instance.track].materials, *index);
    }
    return *index;
}

// The least or greatest that a number of an instance's look ever is. A graph may take it anywhere from 0 to 1.
static double look_bound(const gltf_writer *w, const gltf_material_instance *instance, size_t number, bool high) {
    if (instance->track == SB_NONE)
        return instance->look.at[number];
    const sb_node_track *track = &w->recording->tracks.at[instance->track];
    double recorded = (high ? track->high : track->low)[number];
    if (!w->has_graph || !(track->look_numbers & 1U << number))
        return recorded;
    return high ? fmax(recorded, 1) : fmin(recorded, 0);
}

gltf_shading sb_gltf_shading(const gltf_writer *w, const gltf_material_instance *instance) {
    const sb_material *m = &w->scene->materials.at[instance->material];
    bool emits = false, saturated = !m->pbr && !m->emission_adds && !m->textures.count && !(m->emissive_strength > 0),
         brighter_than_color = false;
    for (size_t i = 0; i < 3; i++) {
        double most = m->emissive[i] * look_bound(w, instance, SB_LOOK_EMISSION, true);
        emits |= most > 0;
        saturated &= m->emissive[i] * look_bound(w, instance, SB_LOOK_EMISSION, false) >= 1;
        brighter_than_color |= most > 0 && m->color[i] < 1;
    }
    gltf_shading shading = {.unlit = (sb_gltf_takes_no_light(m) || saturated) && !brighter_than_color};
    bool textured = false;
    for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++)
        textured |= sb_gltf_instance_image(w, instance, slot) != NULL;
    shading.emissive = emits && !shading.unlit;
    for (size_t i = SB_LOOK_U; i <= SB_LOOK_V; i++)
        shading.shifted |=
            textured && (look_bound(w, instance, i, false) != 0 || look_bound(w, instance, i, true) != 0);
    return shading;
}

gltf_factors sb_gltf_factors(const gltf_writer *w, const gltf_material_instance *instance, const double *look) {
    const sb_material *m = &w->scene->materials.at[instance->material];
    gltf_factors factors = {.color[3] = sb_clamp(m->color[3] * look[SB_LOOK_ALPHA], 0, 1),
                            .offset = {look[SB_LOOK_U], look[SB_LOOK_V]}};
    for (size_t i = 0; i < 3; i++) {
        double color = m->color[i] * look[SB_LOOK_RED + i];
        factors.color[i] = sb_linear_of_srgb(color);
        factors.emissive[i] =
            sb_linear_of_srgb(m->emissive[i] * look[SB_LOOK_EMISSION] + (sb_gltf_takes_no_light(m) ? color : 0));
    }
    return factors;
}

gltf_factor_pointers sb_gltf_factor_pointers(const gltf_writer *w, sb_arena *arena, uint32_t index) {
    const gltf_material_instance *instance = &w->materials.at[index];
    const sb_material *material = &w->scene->materials.at[instance->material];
    gltf_shading shading = sb_gltf_shading(w, instance);
    gltf_factor_pointers pointers = {0};
    SB_PUSH(arena, &pointers,
            (gltf_factor_pointer){GLTF_COLOR_FACTOR,
                                  sb_sprintf(arena, "/materials/%u/pbrMetallicRoughness/baseColorFactor", index)});
    if (shading.emissive)
        SB_PUSH(arena, &pointers,
                (gltf_factor_pointer){GLTF_EMISSIVE_FACTOR, sb_sprintf(arena, "/materials/%u/emissiveFactor", index)});
    for (sb_slot slot = 0; shading.shifted && slot < SB_SLOT_COUNT; slot++) {
        bool written =
            slot == SB_SLOT_EMISSIVE ? shading.emissive : slot != SB_SLOT_TRANSMISSION || material->transmission > 0;
        if (!written || !sb_gltf_instance_image(w, instance, slot) ||
            sb_gltf_instance_texture(w, instance, slot).uv_set)
            continue;
        const char *pointer = sb_sprintf(arena, "/materials/%u/%s/extensions/KHR_texture_transform/offset", index,
                                         sb_gltf_slots[slot].path);
        SB_PUSH(arena, &pointers, (gltf_factor_pointer){GLTF_OFFSET_FACTOR, pointer});
    }
    return pointers;
}

static void put_alpha_mode(const gltf_writer *w, sb_json *json, const gltf_material_instance *instance) {
    sb_material material = w->scene->materials.at[instance->material];
    const gltf_image *image = sb_gltf_instance_image(w, instance, SB_SLOT_BASE);
    double least = look_bound(w, instance, SB_LOOK_ALPHA, false);
    sb_alpha_mode of_texels = instance->vertex_alpha ? SB_ALPHA_BLEND : image ? image->alpha : SB_ALPHA_OPAQUE;
    if (least < 1 && material.alpha_mode != SB_ALPHA_ADD)
        material.alpha_mode = SB_ALPHA_BLEND;
    sb_alpha_mode mode = sb_material_alpha(&material, of_texels);
    if (mode == SB_ALPHA_OPAQUE)
        return;
    sb_json_string(json, "alphaMode", mode == SB_ALPHA_MASK ? "MASK" : "BLEND");
    if (material.alpha_mode == SB_ALPHA_MASK && material.alpha_cutoff != 0.5F)
        sb_json_float(json, "alphaCutoff", fmaxf(material.alpha_cutoff, 0));
}

static void put_extensions(gltf_writer *w, sb_json *json, const gltf_material_instance *instance,
                           gltf_shading shading) {
    const sb_material *material = &w->scene->materials.at[instance->material];
    const struct {
        gltf_extension extension;
        float value; // the extension is written if this is above 0
        const char *key;
    } rows[] = {
        {GLTF_UNLIT, shading.unlit, NULL},
        {GLTF_EMISSIVE_STRENGTH, shading.emissive ? material->emissive_strength : 0, "emissiveStrength"},
        {GLTF_IOR, shading.unlit ? 0 : material->ior, "ior"},
        {GLTF_TRANSMISSION, shading.unlit ? 0 : material->transmission, "transmissionFactor"},
    };
    bool open = false;
    for (size_t i = 0; i < SB_COUNT(rows); i++) {
        if (!(rows[i].value > 0))
            continue;
        if (!open)
            sb_json_object(json, "extensions");
        open = true;
        sb_gltf_another_extension(w->document, json, rows[i].extension);
        if (rows[i].key)
            sb_json_float(json, rows[i].key, rows[i].value);
        if (rows[i].extension == GLTF_TRANSMISSION)
            sb_gltf_put_texture(w, json, instance, SB_SLOT_TRANSMISSION);
        sb_json_end_object(json);
    }
    if (open)
        sb_json_end_object(json);
}

static void put_material(gltf_writer *w, const gltf_material_instance *instance) {
    const sb_material *material = &w->scene->materials.at[instance->material];
    gltf_shading shading = sb_gltf_shading(w, instance);
    gltf_factors factors = sb_gltf_factors(w, instance, instance->look.at);

    sb_json *json = sb_gltf_begin(w->document, GLTF_MATERIALS);
    sb_json_string(json, "name", instance->night ? sb_sprintf(w->arena, "%s_night", material->name) : material->name);
    sb_json_object(json, "pbrMetallicRoughness");
    sb_gltf_floats(json, "baseColorFactor", factors.color, 4);
    sb_gltf_put_texture(w, json, instance, SB_SLOT_BASE);
    sb_json_float(json, "metallicFactor", material->pbr ? material->metallic : 0);
    if (material->pbr)
        sb_json_float(json, "roughnessFactor", material->roughness);
    sb_gltf_put_texture(w, json, instance, SB_SLOT_METALLIC_ROUGHNESS);
    sb_json_end_object(json);
    sb_gltf_put_texture(w, json, instance, SB_SLOT_NORMAL);
    sb_gltf_put_texture(w, json, instance, SB_SLOT_OCCLUSION);
    if (shading.emissive) {
        sb_gltf_floats(json, "emissiveFactor", factors.emissive, 3);
        sb_gltf_put_texture(w, json, instance, SB_SLOT_EMISSIVE);
    }
    put_alpha_mode(w, json, instance);
    if (material->double_sided)
        sb_json_bool(json, "doubleSided", true);
    put_extensions(w, json, instance, shading);
    sb_gltf_extras(json, sb_gltf_material_extras(w, instance));
    sb_json_end_object(json);
}

void sb_gltf_write_materials(gltf_writer *w) {
    sb_gltf_prepare_textures(w);
    SB_EACH (const gltf_material_instance, instance, w->materials)
        put_material(w, instance);
}
