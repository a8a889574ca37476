// A mesh's per-vertex data in a uniform shape, for code that copies or compares vertices without knowing what they
// hold.
#pragma once

#include "base/core.h"
#include "simbake/runtime.h"

#define SB_MOST_STREAMS 4096U // of one mesh

typedef struct sb_attribute_info {
    uint32_t width;    // floats for each vertex
    bool is_direction; // the first three are a unit vector in the mesh's space
    bool deforms;      // it belongs to a skin or a morph target
    float neutral[4];  // what a vertex has if its source gave it nothing
} sb_attribute_info;

extern const sb_attribute_info sb_attributes[SB_ATTRIBUTE_COUNT];

// One of a mesh's parallel arrays: `vertices`, `colors` or the values of a stream.
typedef struct sb_vertex_array {
    const uint8_t *at;
    size_t stride; // the bytes of one vertex's item
} sb_vertex_array;

// Fills in one of the arrays that the mesh has. Returns false for an index past the last.
bool sb_mesh_vertex_array(const sb_mesh *mesh, uint32_t index, sb_vertex_array *array);
