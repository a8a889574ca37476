// Meshes made ready for an OpenBVE object: in its space, with one material each, and few enough vertices.
#pragma once

#include "formats/openbve/common/output.h"

// A mesh as it is to appear in an object file.
typedef struct sb_bve_piece {
    const char *node;
    uint32_t mesh;
    const uint32_t *materials; // optional: for each part, the one to use in place of its own
    sb_affine transform;
    bool inside_out; // as for a node
    float color[4];  // this field and the next two are as in an sb_pose
    float emission;
    float uv_offset[2];
} sb_bve_piece;

typedef SB_ARRAY(sb_bve_piece) sb_bve_pieces;

typedef struct sb_bve_vertex {
    sb_vec3 position, normal;
    double uv[2];
    sb_rgba color;
} sb_bve_vertex;

typedef struct sb_bve_patch {
    const char *node;
    sb_material material; // never `unlit`: that has become emission
    SB_ARRAY(sb_bve_vertex) vertices;
    bool has_colors;
    sb_indices corners; // three for each triangle, clockwise
} sb_bve_patch;

// Every mesh of the exporter's scene, which is a still.
sb_bve_pieces sb_bve_pieces_of_still(sb_bve_output *output);

// Calls `print` for each patch, in the order of the file. It may change the patch, which lasts only for the call. Lines
// and points are reported as dropped.
void sb_bve_each_patch(sb_bve_output *output, const sb_bve_pieces *pieces,
                       void (*print)(void *context, sb_bve_patch *patch), void *context);
