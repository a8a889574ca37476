// What one frame draws, and in which order: the visible parts, culled and sorted. No OpenGL is called here.
#pragma once

#include "camera.h"
#include "meshes.h"
#include "textures.h"

// How an item covers what is behind it. A blended surface is drawn twice: its fully opaque texels with the solid
// things, where the depth buffer orders them exactly, and the rest sorted.
typedef enum coverage { OPAQUE, CUT_OUT, OPAQUE_TEXELS, TRANSLUCENT_TEXELS, TRANSLUCENT, ADDED } coverage;

// A node's pose as scene.glsl takes it.
typedef struct gpu_instance {
    float rows[3][4]; // mesh to view space; computed in doubles, so a mesh 20 km out does not jitter
    float color[4];
    float uv_offset[2], emission, node;
} gpu_instance;

// A run of a mesh's indices at one node.
typedef struct item {
    uint32_t first_index, index_count; // in the common buffer
    uint32_t material, instance;
    sb_primitive primitive;
    coverage covers;
    bool reversed;
    double order[2]; // the sort key, lowest first; ties keep the order of nodes, parts and faces
} item;
typedef SB_ARRAY(item) items;

typedef struct queue {
    SB_ARRAY(gpu_instance) instances;
    items solid;   // equal parts of equal meshes are adjacent, for instancing
    items blended; // from back to front
    double near_m; // nothing in view is nearer
    uint64_t triangles;
    uint32_t culled;
} queue;

queue queue_gather(sb_arena *arena, sb_instance *instance, meshes *all, const textures *images, const view *seen);
