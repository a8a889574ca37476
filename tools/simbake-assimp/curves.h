// A node's keyframes as curves of one number, each with only the keys that it needs.
#pragma once

#include "simbake-assimp/assimp.h"

typedef struct curve {
    SB_ARRAY(double) times_s;
    SB_ARRAY(float) values;
} curve;

// Three of each, for x, y and z. The rotation is in degrees: about x, then y, then z.
enum { TRANSLATION_CURVES = 0, ROTATION_CURVES = 3, SCALE_CURVES = 6, CURVES_A_NODE = 9 };
typedef struct node_curves {
    curve at[CURVES_A_NODE];
} node_curves;

// The channel has been through align_keys().
node_curves curves_of(sb_arena *arena, const struct aiNodeAnim *channel);
