// What the OpenBVE writers share: a folder of side files, the textures in it, and names and numbers that every version
// of the simulator reads.
#pragma once

#include "formats/export.h"

typedef struct sb_bve_output {
    sb_exporter *exporter;
    sb_arena *arena;
    const char *folder;    // beside the main file, and named after it: `door_csv` for `door.csv`
    const char *subfolder; // of that one, for textures: empty, or ending in a slash
    bool black_is_key;     // as for .x files, which can name no other
    sb_map file_names, textures;
    sb_names texture_names;
} sb_bve_output;

sb_bve_output sb_bve_output_of(sb_exporter *exporter);

// Adds a file to the folder, under a name made of `name` that no other has there, and returns that name.
SB_NEVER_NULL const char *sb_bve_put_file(sb_bve_output *output, const char *subfolder, const char *name,
                                          const char *extension, sb_bytes bytes);

// The path from the main file's folder, of a file whose path from `folder` is given.
SB_NEVER_NULL const char *sb_bve_from_main(const sb_bve_output *output, const char *file);

typedef struct sb_bve_textures {
    const char *day, *night; // from the folder; NULL for none
    const sb_rgba *key;      // optional: the colour that the object must declare transparent
} sb_bve_textures;

// Adds a material's textures, each once. They keep their bytes wherever OpenBVE then shows the same.
sb_bve_textures sb_bve_put_textures(sb_bve_output *output, const sb_material *material, const char *node);

// ASCII letters, digits, '-' and '_': nothing that is syntax, or that a code page could change.
SB_NEVER_NULL const char *sb_bve_plain_name(sb_arena *arena, sb_str name);

// Nine digits, or fewer if they give the same float; never with an exponent.
void sb_bve_put_number(sb_writer *out, double value);
// Each after the first follows `separator`.
void sb_bve_put_numbers(sb_writer *out, const double *values, size_t count, const char *separator);

static inline void sb_bve_put_vector(sb_writer *out, sb_vec3 v, const char *separator) {
    sb_bve_put_numbers(out, (double[]){v.x, v.y, v.z}, 3, separator);
}

// Reports a loss at a node.
#define SB_BVE_LOSE(output, code, node, feature, ...)                                                                  \
    sb_lose((output)->exporter->diags, code, sb_in_file((output)->exporter->path), node, feature, __VA_ARGS__)
