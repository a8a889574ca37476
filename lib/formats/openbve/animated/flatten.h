// A model's tree of nodes as the flat list of objects that an `.animated` file is.
// Nodes that move and show together are gathered into one object, whose meshes become one file for each state.
#pragma once

#include "formats/openbve/animated/animated_write.h"
#include "formats/openbve/animated/inlining.h"
#include "formats/openbve/animated/rig.h"
#include "formats/openbve/common/patches.h"

typedef struct sb_flat_piece {
    sb_bve_piece piece;
    uint32_t state;
} sb_flat_piece;

typedef struct sb_flat_object {
    const char *name;
    sb_rig rig;
    sb_movement shifts[2]; // of the texture
    uint32_t shift_count;
    uint32_t follower; // the expression for its distance along the track, or SB_NONE
    const char *axles; // with a follower

    uint32_t shown; // an expression; the distance range is kept apart, so that nested ranges merge
    double near_m, far_m;
    uint32_t picker; // the expression that picks its state, or SB_NONE if there is only one
    uint32_t state_count;
    uint32_t group; // the model's group that `picker` belongs to, or SB_NONE
    bool timetable;

    double refresh_s; // the least among its drivers; infinite with none
    bool refresh_varies;
    SB_ARRAY(sb_flat_piece) pieces;
} sb_flat_object;

// The object that a node has become part of.
typedef struct sb_flat_place {
    uint32_t object; // SB_NONE if the node is never shown
    uint32_t state;
    sb_affine tail;
    float color[4];
    float uv_offset[2];
    const sb_driver *picker; // its own state driver, or NULL
    uint32_t picked;         // the object for the children that the driver picks among
} sb_flat_place;

typedef struct sb_flat_model {
    SB_ARRAY(sb_flat_object) objects; // some have no pieces
    sb_flat_place *places;            // by node of the model
} sb_flat_model;

// `cut` may be NULL.
sb_flat_model sb_flatten(sb_inliner *inliner, const sb_animated_cut *cut);
