// Working glTF's materials into those that a simulator, or an older format, can show.
#pragma once

#include "formats/export.h"

// What a format's materials can hold.
typedef enum sb_shading {
    SB_SHADING_SIMPLE, // a colour, a texture, and emission that shines through that texture
    SB_SHADING_NIGHT,  // and a second texture for the night
    SB_SHADING_MAPS,   // emission that adds, and normal maps too
    SB_SHADING_FULL,   // all of sb_material
} sb_shading;

// Returns `scene`, or a copy of it in which glass is alpha and emission that adds is, where need be, a night texture or
// an additive layer of faces. Reports what is left out.
const sb_scene *sb_simplify_materials(sb_exporter *exporter, const sb_scene *scene, sb_shading shading);
