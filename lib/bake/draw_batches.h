// Draw batching: regrouping draws without changing the picture.
//
// The depth test makes order irrelevant, except between coplanar faces, and for blended faces. So a draw may join an
// earlier batch of its kind unless a draw between them has a face that is coplanar with one of its own.
#pragma once

#include "base/map.h"
#include "scene/scene.h"

// The last batch with a face in some plane, and a box round the faces that it has there.
typedef struct sb_plane_use {
    uint32_t batch;
    uint32_t material; // of those faces, or SB_NONE if they have several
    float min[3], max[3];
} sb_plane_use;

// Start from sb_draw_batches_begin().
typedef struct sb_draw_batches {
    // For whole meshes: a draw joins no batch if it may cover a face of another material, in the batch or in itself. Of
    // two meshes the later is on top, but within one the earlier material is.
    bool keeps_layers_apart;
    SB_ARRAY(sb_plane_use) uses;
    sb_map planes;  // to those
    sb_map kinds;   // from a kind to its last batch
    uint32_t count; // of batches
    uint32_t floor; // no draw may join a batch before this one
} sb_draw_batches;

static inline sb_draw_batches sb_draw_batches_begin(sb_arena *arena) {
    return (sb_draw_batches){.planes.arena = arena, .kinds.arena = arena};
}

// Returns the batch for the next draw: `count` parts of a mesh, transformed by `place`. Batches are numbered in draw
// order. An empty `kind` gets a batch of its own.
uint32_t sb_draw_batches_add(sb_draw_batches *batches, sb_str kind, const sb_mesh *mesh, const sb_part *parts,
                             uint32_t count, const sb_affine *place);

// For each material, whether it or an override or variant of it may be blended, as far as the images' headers tell.
bool *sb_blended_materials(sb_arena *arena, const sb_scene *scene);
