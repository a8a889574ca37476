// What tells one image from another among scenes that borrow their files from one source. It serves as a map's key.
#pragma once

#include "scene/scene.h"

typedef struct sb_image_identity {
    uint64_t file; // the address of its bytes
    sb_rgba key;
    uint16_t keyed, upside_down;
} sb_image_identity;

// `image` may be SB_NONE.
static inline sb_image_identity sb_image_identity_of(const sb_scene *scene, uint32_t image) {
    const sb_image *own = image == SB_NONE ? &(const sb_image){0} : &scene->images.at[image];
    return (sb_image_identity){
        .file = (uintptr_t)own->data.at, .key = own->key, .keyed = own->keyed, .upside_down = own->upside_down};
}
