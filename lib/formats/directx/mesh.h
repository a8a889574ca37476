// The Mesh and Material blocks of a .x file, and all that they hold.
#pragma once

#include "formats/directx/stream.h"
#include "formats/openbve/common/polygons.h"

typedef struct sb_x_material {
    sb_material material; // without its image, which is loaded only if a face needs it
    sb_str texture;
    sb_location texture_at;
} sb_x_material;

typedef struct sb_x_reader {
    sb_importer *importer;
    sb_arena *arena;
    sb_x_stream stream;
    sb_bve_polygons polygons; // of all meshes
    SB_ARRAY(sb_x_material) materials;
    sb_map material_names;
    sb_x_block skin; // the first SkinWeights, if there is one
} sb_x_reader;

// Both read the block that has just been opened. Faults are warnings.

// Adds to the polygons. The new faces are sorted by material, which is how Direct3D draws them.
void sb_x_read_mesh(sb_x_reader *reader, const sb_x_block *block);
// Returns an index into `materials`.
uint32_t sb_x_read_material(sb_x_reader *reader, const sb_x_block *block);

// Reads `count` numbers of a block, or warns and returns false.
bool sb_x_read_numbers(sb_x_reader *reader, const sb_x_block *block, double *values, size_t count);
