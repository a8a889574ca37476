// The keyframes of a scene's nodes as curves of one number, each with only the keys that it needs; and the two formats
// that get those in place of Assimp's own.
#pragma once

#include "base/map.h"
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

typedef struct scene_curves {
    SB_ARRAY(node_curves) nodes; // in the order of the channels
    sb_map by_node;              // a node's name, to an index into those
} scene_curves;

// Takes the curves of each channel of the scene's one animation, if it has that. Each channel is left with its first
// keys, so that Assimp spends nothing on the rest.
scene_curves take_curves(sb_arena *arena, const struct aiScene *scene);

sb_bytes repair_fbx(sb_arena *arena, sb_bytes file, const scene_curves *curves);
sb_bytes finish_collada(sb_arena *arena, sb_bytes file, const struct aiScene *scene, const scene_curves *curves);
