// Both simulators decide by an object's origin whether to draw it. So a mesh that lies far from its origin gets a new
// one, and a mesh that is too large to be seen from one place, such as a terrain, is cut into tiles.
#pragma once

#include "scene/scene.h"

typedef struct sb_tile_of_mesh {
    uint32_t mesh;
    sb_vec3 middle; // its origin, in the space that the transform leads to
    uint32_t kind;  // for the caller
} sb_tile_of_mesh;

typedef SB_ARRAY(sb_tile_of_mesh) sb_tiles;

// Tiles are added to the scene, and keep their triangles whole. A mesh that is small enough is its own only tile.
sb_tiles sb_cut_into_tiles(sb_scene *scene, uint32_t mesh, const sb_affine *transform);
