// What the OpenBVE writers share: a folder of side files, and the textures in it.
#pragma once

#include "formats/export.h"
#include "formats/spelling.h"

typedef struct sb_bve_output {
    sb_exporter *exporter;
    sb_arena *arena;
    const char *folder;    // beside the main file, and named after it: `door_csv` for `door.csv`
    const char *subfolder; // of `folder`, for textures: empty, or ending in a slash
    bool black_is_key;     // black is the colour key, as in .x files, which can name no other
    bool only_blends;      // as for .x files, which cannot add light
    sb_map file_names, known_textures;
    SB_ARRAY(struct sb_bve_texture) textures;
    uint32_t encoded; // how many of those
} sb_bve_output;

sb_bve_output sb_bve_output_of(sb_exporter *exporter);

// Adds a file to the folder, under a unique name based on `name`, and returns that name.
SB_NEVER_NULL const char *sb_bve_put_file(sb_bve_output *output, const char *subfolder, const char *name,
                                          const char *extension, sb_bytes bytes);

// Converts a path relative to `folder` into one relative to the main file's folder.
SB_NEVER_NULL const char *sb_bve_from_main(const sb_bve_output *output, const char *file);

typedef struct sb_bve_textures {
    const char *day, *night; // from the folder; NULL for none
    const sb_rgba *key;      // optional: the colour that the object must declare transparent
} sb_bve_textures;

// Adds a material's textures, each once. They are copied unchanged wherever OpenBVE would show them the same.
sb_bve_textures sb_bve_put_textures(sb_bve_output *output, const sb_material *material, const char *node);

// Reports a loss at a node.
#define SB_BVE_LOSE(output, code, node, feature, ...)                                                                  \
    sb_lose((output)->exporter->diags, code, sb_in_file((output)->exporter->path), node, feature, __VA_ARGS__)
