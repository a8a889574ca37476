// What one pass draws, and in which order: the visible parts, culled and sorted. No draw call is made here.
#pragma once

#include "camera.h"
#include "materials.h"
#include "meshes.h"
#include "simbake/world.h"

// A mesh in view.
typedef struct placed_mesh {
    prepared_mesh *prepared;
    sb_affine to_view; // computed in doubles, so a mesh 20 km out does not jitter
    sb_pose pose;
    uint32_t node;
    uint32_t space; // neighbours with equal transforms have the same
} placed_mesh;

// A run of a placed mesh's indices, within one of its parts.
typedef struct item {
    uint32_t placed, part, first_index, index_count;
    const sb_material *material;
    uint32_t state;
    coverage covers;
    float order[2]; // the sort key, lowest first; ties keep the order of nodes, parts and faces
    float area[4];  // for a blended one, its bounds in the picture: left, bottom, right and top
} item;
typedef SB_ARRAY(item) items;

// In the order of drawing, which is OpenBVE's. Within each, the later of two coplanar items shows.
typedef enum item_list {
    LIST_OPAQUE,  // the meshes in order, and the materials of each from its last to its first
    LIST_KEYED,   // whatever else writes to the depth buffer, in order
    LIST_BLENDED, // from back to front
    ITEM_LISTS
} item_list;

typedef struct queue {
    SB_ARRAY(placed_mesh) placed;
    SB_ARRAY(material_state) states; // each once
    items lists[ITEM_LISTS];
    double near_m, far_m; // the depths that everything in view lies between
    uint64_t triangles;
    uint32_t culled;
} queue;

typedef struct queue_source {
    sb_world *world;
    const sb_frustum *frustum; // NULL, or one that holds the view
    meshes *meshes;
    const textures *images;
    materials *materials;
    const char *variant; // the name of the materials' variants to draw, or NULL
    double darkness;
    bool plain;      // without glTF's shading
    bool both_sides; // back faces are drawn
    uint32_t pass;   // a number that no earlier one had
} queue_source;

// It leaves out a part whose mesh or images are not loaded.
queue queue_gather(sb_arena *arena, const queue_source *source, const view *seen);
