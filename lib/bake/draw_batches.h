// Regrouping what is drawn without changing the picture.
//
// The depth test makes order irrelevant, except between faces in one plane, where the later wins, and for what is
// blended. So a thing may be drawn with an earlier one of its kind unless something between them shares a plane with
// it.
#pragma once

#include "base/map.h"
#include "scene/scene.h"

// Start from sb_draw_batches_begin().
typedef struct sb_draw_batches {
    sb_map planes;  // the last batch with a face in each
    sb_map kinds;   // the last of each kind
    uint32_t count; // of batches
    uint32_t floor; // nothing may go before this one
} sb_draw_batches;

static inline sb_draw_batches sb_draw_batches_begin(sb_arena *arena) {
    return (sb_draw_batches){.planes.arena = arena, .kinds.arena = arena};
}

// Gives the batch for the next thing drawn: `count` parts of a mesh, as `place` puts them. Batches are numbered in the
// order of drawing. An empty `kind` gets one of its own.
uint32_t sb_draw_batches_add(sb_draw_batches *batches, sb_str kind, const sb_mesh *mesh, const sb_part *parts,
                             uint32_t count, const sb_affine *place);

// For each material, whether it or an override or variant of it may be blended, as far as the images' headers tell.
bool *sb_blended_materials(sb_arena *arena, const sb_scene *scene);
