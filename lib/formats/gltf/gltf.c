#include "formats/gltf/gltf.h"

const char *const sb_gltf_meshopt_modes[3] = {"ATTRIBUTES", "TRIANGLES", "INDICES"};

const gltf_slot sb_gltf_slots[SB_SLOT_COUNT] = {
    [SB_SLOT_BASE] = {.path = "pbrMetallicRoughness/baseColorTexture"},
    [SB_SLOT_NIGHT] = {.path = "pbrMetallicRoughness/baseColorTexture"},
    [SB_SLOT_EMISSIVE] = {.path = "emissiveTexture"},
    [SB_SLOT_NORMAL] = {.path = "normalTexture", .strength_key = "scale"},
    [SB_SLOT_OCCLUSION] = {.path = "occlusionTexture", .strength_key = "strength"},
    [SB_SLOT_METALLIC_ROUGHNESS] = {.path = "pbrMetallicRoughness/metallicRoughnessTexture"},
    [SB_SLOT_TRANSMISSION] = {.path = "extensions/KHR_materials_transmission/transmissionTexture"},
};

void sb_gltf_copy_native_fields(sb_material *to, const sb_material *from) {
    to->image = from->image;
    to->night_image = from->night_image;
    to->sampling = from->sampling;
    to->textures = from->textures;
    to->variants = from->variants;
    to->emissive_strength = from->emissive_strength;
    to->pbr = from->pbr;
    to->metallic = from->metallic;
    to->roughness = from->roughness;
    to->transmission = from->transmission;
    to->ior = from->ior;
}
