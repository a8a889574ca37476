// Writing one of Assimp's scenes as glTF, for simbake's reader. Assimp's own exporter drops opacity, texture transforms
// and the keys of morph targets, fails on many skins, and differs from version to version.
#pragma once

#include "base/map.h"
#include "formats/gltf/document.h"
#include "simbake-assimp/assimp.h"

typedef struct handover {
    sb_arena *arena;
    const struct aiScene *scene;
    const char *path; // its extension tells the format
    gltf_document *document;

    SB_ARRAY(const struct aiNode *) nodes; // in the document's order
    sb_map node_names;                     // the first node of each
    sb_map meshes, images;                 // that are in the document
} handover;

sb_bytes scene_as_glb(sb_arena *arena, const struct aiScene *scene, const char *path);

// Names in binary formats are in some code page of Windows.
const char *utf8_of(sb_arena *arena, const struct aiString *name);
// Writes a matrix column by column.
void store_matrix(float out[16], const struct aiMatrix4x4 *m);
// Returns the accessor of `count` elements of `width` floats.
uint32_t put_floats(handover *h, const float *values, uint32_t count, uint32_t width);
// The document's node of that name, or SB_NONE.
uint32_t node_named(const handover *h, sb_str name);

// Changes the scene so that the keys of FBX nodes with pre- and post-rotations are right. It needs the list of nodes.
void mend_pivots(const handover *h);

// Both return SB_NONE if the node has none.
uint32_t put_node_mesh(handover *h, const struct aiNode *node);
uint32_t put_node_skin(handover *h, const struct aiNode *node, uint32_t index);
// How many morph targets the node's mesh has in the document.
uint32_t morph_target_count(const handover *h, const struct aiNode *node);

void put_materials(handover *h);
