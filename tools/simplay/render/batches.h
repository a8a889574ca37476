// From a queue to few draw calls, with the same picture.
//
// An item joins an earlier call of the same state unless it would pass something that it must be drawn after. A large
// or much repeated part is instanced from its mesh's buffers. The others are copied into one buffer for the pass, so
// that a call can hold the parts of many meshes.
#pragma once

#include "queue.h"

// An item as scene.glsl takes it, from a texture.
typedef struct record {
    float rows[3][4]; // mesh to view space
    float color[4];
    float emissive[3], node;
    float uv_offset[2], fading;
    float dimming; // by night; below 0 for a surface that takes no light
} record;

typedef struct batch {
    uint32_t state;
    coverage covers;
    sb_primitive primitive;
    bool reversed;
    prepared_mesh *instanced; // NULL if its vertices are among the copies
    uint32_t first, count;    // of its indices in that mesh, or else of those vertices
    uint32_t first_record, record_count;
} batch;

typedef struct batches {
    SB_ARRAY(batch) at[ITEM_LISTS];
    SB_ARRAY(record) records;
    SB_ARRAY(gpu_vertex) copies;
} batches;

// `tints` is NULL, or a colour for each node. With `edges`, every triangle becomes its three lines.
batches batches_of(sb_arena *arena, const queue *q, const sb_rgba *tints, bool edges);
