// Textures and samplers, each written once, and the references to them.
#include "formats/gltf/writer.h"

#include "scene/slots.h"

sb_texture sb_gltf_instance_texture(const gltf_writer *w, const gltf_material_instance *instance, sb_slot slot) {
    const sb_material *material = &w->scene->materials.at[instance->material];
    if (slot == SB_SLOT_NIGHT)
        return (sb_texture){.slot = slot, .image = SB_NONE};
    if (slot == SB_SLOT_BASE || (slot == SB_SLOT_EMISSIVE && !material->emission_adds))
        slot = instance->night ? SB_SLOT_NIGHT : SB_SLOT_BASE;
    sb_texture texture = sb_material_texture(material, slot);
    texture.uv_set = texture.uv_set < instance->uv_sets ? texture.uv_set : 0;
    return texture;
}

static gltf_image *image_of(const gltf_writer *w, const gltf_material_instance *instance, sb_slot slot) {
    sb_texture texture = sb_gltf_instance_texture(w, instance, slot);
    bool additive =
        texture.slot <= SB_SLOT_NIGHT && w->scene->materials.at[instance->material].alpha_mode == SB_ALPHA_ADD;
    return texture.image == SB_NONE ? NULL : &w->images[2 * (size_t)texture.image + additive];
}

const gltf_image *sb_gltf_instance_image(const gltf_writer *w, const gltf_material_instance *instance, sb_slot slot) {
    const gltf_image *image = image_of(w, instance, slot);
    return image && image->index != SB_NONE ? image : NULL;
}

void sb_gltf_list_images(gltf_writer *w) {
    w->images = SB_NEW(w->arena, gltf_image, 2 * (size_t)w->scene->images.count);
    for (uint32_t i = 0; i < 2 * w->scene->materials.count; i++) {
        for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++) {
            gltf_image *image = image_of(w, &(gltf_material_instance){.material = i / 2, .night = i % 2}, slot);
            if (!image)
                continue;
            image->listed = true;
            image->exact |= !sb_slot_holds_color(slot);
        }
    }
}

void sb_gltf_prepare_textures(gltf_writer *w) {
    SB_EACH (const gltf_material_instance, instance, w->materials)
        for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++)
            if (image_of(w, instance, slot))
                image_of(w, instance, slot)->wanted = true;
    sb_gltf_write_images(w);
}

static uint32_t minification_filter(const sb_sampling *how) {
    if (how->no_mipmaps)
        return how->nearest_minified ? GLTF_NEAREST : GLTF_LINEAR;
    if (how->nearest_mipmap)
        return how->nearest_minified ? GLTF_NEAREST_MIPMAP_NEAREST : GLTF_LINEAR_MIPMAP_NEAREST;
    return how->nearest_minified ? GLTF_NEAREST_MIPMAP_LINEAR : GLTF_LINEAR_MIPMAP_LINEAR;
}

static uint32_t wrapping(bool clamps, bool mirrors) {
    return clamps ? GLTF_CLAMP : mirrors ? GLTF_MIRROR : GLTF_REPEAT;
}

static uint32_t sampler_index(gltf_writer *w, const sb_texture *texture) {
    static const char *const keys[] = {"magFilter", "minFilter", "wrapS", "wrapT"};
    const sb_sampling *how = &texture->sampling;
    const uint32_t sampler[] = {how->nearest_magnified ? GLTF_NEAREST : GLTF_LINEAR, minification_filter(how),
                                wrapping(texture->clamp_u, how->mirror_u), wrapping(texture->clamp_v, how->mirror_v)};
    uint32_t *index = sb_map_slot(&w->known_samplers, SB_KEY(sampler));
    if (*index == SB_NONE) {
        *index = w->document->lists[GLTF_SAMPLERS].count;
        sb_json *json = sb_gltf_begin(w->document, GLTF_SAMPLERS);
        for (size_t i = 0; i < SB_COUNT(keys); i++)
            sb_json_integer(json, keys[i], sampler[i]);
        sb_json_end_object(json);
    }
    return *index;
}

static uint32_t texture_index(gltf_writer *w, const sb_texture *texture, const gltf_image *image) {
    const uint32_t pair[] = {image->index, sampler_index(w, texture)};
    uint32_t *index = sb_map_slot(&w->known_textures, SB_KEY(pair));
    if (*index == SB_NONE) {
        *index = w->document->lists[GLTF_TEXTURES].count;
        sb_json *json = sb_gltf_begin(w->document, GLTF_TEXTURES);
        if (image->is_webp)
            sb_gltf_extension(w->document, json, GLTF_WEBP);
        sb_json_integer(json, "source", image->index);
        if (image->is_webp)
            sb_gltf_end_extension(json);
        sb_json_integer(json, "sampler", pair[1]);
        sb_json_end_object(json);
    }
    return *index;
}

void sb_gltf_put_texture(gltf_writer *w, sb_json *json, const gltf_material_instance *instance, sb_slot slot) {
    const gltf_image *image = sb_gltf_instance_image(w, instance, slot);
    if (!image)
        return;
    const gltf_slot *place = &sb_gltf_slots[slot];
    const char *slash = strrchr(place->path, '/');
    sb_texture texture = sb_gltf_instance_texture(w, instance, slot);
    sb_json_object(json, slash ? slash + 1 : place->path);
    sb_json_integer(json, "index", texture_index(w, &texture, image));
    if (texture.uv_set)
        sb_json_integer(json, "texCoord", texture.uv_set);
    if (place->strength_key && texture.strength != 1)
        sb_json_float(json, place->strength_key,
                      slot == SB_SLOT_OCCLUSION ? (float)sb_clamp(texture.strength, 0, 1) : texture.strength);
    if (!texture.uv_set && sb_gltf_shading(w, instance).shifted) {
        sb_gltf_extension(w->document, json, GLTF_TRANSFORM);
        sb_gltf_floats(json, "offset", &instance->look.at[SB_LOOK_U], 2);
        sb_gltf_end_extension(json);
    }
    sb_json_end_object(json);
}
