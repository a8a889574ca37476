// A material's images in a uniform shape, for code that copies or encodes them without knowing what each is for.
#pragma once

#include "base/core.h"
#include "simbake/runtime.h"

// Where the material keeps a slot's image, for renumbering; NULL if the slot is empty. The caller owns `textures`.
uint32_t *sb_material_image(sb_material *material, sb_slot slot);

// Whether a slot's texels are colours, as opposed to numbers such as normals, which lossy encoders would spoil.
static inline bool sb_slot_holds_color(sb_slot slot) {
    return slot == SB_SLOT_BASE || slot == SB_SLOT_NIGHT || slot == SB_SLOT_EMISSIVE;
}
