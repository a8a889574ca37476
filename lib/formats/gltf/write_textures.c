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

void sb_gltf_prepare_textures(gltf_writer *w) {
    w->images = SB_NEW(w->arena, gltf_image, 2 * (size_t)w->scene->images.count);
    SB_EACH (const gltf_material_instance, instance, w->materials) {
        for (sb_slot slot = 0; slot < SB_SLOT_COUNT; slot++) {
            gltf_image *image = image_of(w, instance, slot);
            if (!image)
                continue;
            image->wanted = true;
            image->exact |= !sb_slot_holds_color(slot);
        }
    }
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

// The index of the object of a list that has these whole numbers, which is added if it is new.
static uint32_t intern(gltf_writer *w, gltf_list_name list, sb_map *known, const char *const *keys,
                       const uint32_t *values, size_t count) {
    uint32_t *index = sb_map_slot(known, (sb_str){(const char *)values, count * sizeof *values});
    if (*index == SB_NONE) {
        *index = w->document->lists[list].count;
        sb_json *json = sb_gltf_begin(w->document, list);
        for (size_t i = 0; i < count; i++)
            sb_json_integer(json, keys[i], values[i]);
        sb_json_end_object(json);
    }
    return *index;
}

static uint32_t texture_index(gltf_writer *w, const sb_texture *texture, const gltf_image *image) {
    static const char *const sampler_keys[] = {"magFilter", "minFilter", "wrapS", "wrapT"};
    static const char *const texture_keys[] = {"source", "sampler"};
    const sb_sampling *how = &texture->sampling;
    const uint32_t sampler[] = {how->nearest_magnified ? GLTF_NEAREST : GLTF_LINEAR, minification_filter(how),
                                wrapping(texture->clamp_u, how->mirror_u), wrapping(texture->clamp_v, how->mirror_v)};
    const uint32_t pair[] = {image->index,
                             intern(w, GLTF_SAMPLERS, &w->known_samplers, sampler_keys, sampler, SB_COUNT(sampler))};
    return intern(w, GLTF_TEXTURES, &w->known_textures, texture_keys, pair, SB_COUNT(pair));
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
