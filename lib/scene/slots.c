#include "scene/slots.h"

#include "scene/scene.h"

static sb_texture *find_map(const sb_material *material, sb_slot slot) {
    SB_EACH (sb_texture, texture, material->textures)
        if (texture->slot == slot)
            return texture;
    return NULL;
}

sb_texture sb_material_texture(const sb_material *material, sb_slot slot) {
    if (slot == SB_SLOT_BASE || slot == SB_SLOT_NIGHT)
        return (sb_texture){.slot = slot,
                            .image = slot == SB_SLOT_BASE ? material->image : material->night_image,
                            .strength = 1,
                            .clamp_u = material->clamp_u,
                            .clamp_v = material->clamp_v,
                            .sampling = material->sampling};
    const sb_texture *map = find_map(material, slot);
    return map ? *map : (sb_texture){.slot = slot, .image = SB_NONE};
}

uint32_t *sb_material_image(sb_material *material, sb_slot slot) {
    sb_texture *map = find_map(material, slot);
    uint32_t *image = slot == SB_SLOT_BASE    ? &material->image
                      : slot == SB_SLOT_NIGHT ? &material->night_image
                      : map                   ? &map->image
                                              : NULL;
    return image && *image != SB_NONE ? image : NULL;
}

sb_alpha_mode sb_material_alpha(const sb_material *material, sb_alpha_mode of_texels) {
    if (material->alpha_mode != SB_ALPHA_AUTO)
        return material->alpha_mode;
    if (material->color[3] < 1 || material->glow_half_distance_m > 0)
        return SB_ALPHA_BLEND;
    return of_texels == SB_ALPHA_AUTO ? SB_ALPHA_OPAQUE : of_texels;
}
