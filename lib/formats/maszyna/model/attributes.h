// What a submodel says that changes nothing in playback. The reader keeps it in the node's metadata, so that a model
// that goes back to MaSzyna says the same. Only attributes.c knows the keys and their spelling.
#pragma once

#include "formats/maszyna/model/submodels.h"

typedef struct sb_mz_attributes {
    sb_mz_anim anim;
    bool is_text;
    const char *map; // the material's name, even if no texture was found for it; or NULL
    bool blended;    // the texture's alpha is blended, not cut out
    bool has_self_illum, has_ambient;
    double self_illum;
    sb_vec3 ambient, specular;
    sb_mz_spot spot; // the attenuation, without the cones
} sb_mz_attributes;

// Adds to `metadata` those of the submodel's attributes that are not the usual.
void sb_mz_attributes_store(sb_arena *arena, sb_metadata *metadata, const sb_mz_submodel *part);
// A node from any other source has the usual ones.
sb_mz_attributes sb_mz_attributes_of(const sb_node *node);
