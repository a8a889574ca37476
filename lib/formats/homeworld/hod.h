// A .hod file. hod.c reads its chunks, joints and markers, hod_mesh.c its meshes, and hod_material.c its materials.
#pragma once

#include "formats/homeworld/hod_pool.h"
#include "formats/homeworld/hod_texture.h"
#include "formats/homeworld/iff.h"
#include "formats/homeworld/shading.h"

typedef struct sb_hod {
    sb_hw_ship *ship;
    sb_arena *arena;
    const char *path;
    sb_hod_pool *pool; // NULL in a classic file
    SB_ARRAY(sb_hod_texture) textures;
    sb_indices materials;
    sb_map mesh_names;
} sb_hod;

void sb_hod_warn_damaged(const sb_hod *hod, const sb_iff_chunk *chunk);

// A material needs the textures, and a mesh the materials and the joints. Textures and meshes must come in file order.
void sb_hod_read_material(sb_hod *hod, sb_iff_chunk *chunk);
void sb_hod_read_mesh(sb_hod *hod, sb_iff_chunk *chunk);
