// A MaSzyna installation: the folder from which every name in its content resolves.
#pragma once

#include "base/bytes.h"
#include "formats/import.h"

#define SB_MZ_CODE_PAGE "CP1250" // of text that is not Unicode

// An installation lasts while one input is read, with all the files that it names.
typedef struct sb_mz_install {
    sb_importer *importer;
    sb_arena *arena;
    const char *root;
    const char *input_folder; // the last resort, for content that has not been installed
    const char *textures;     // or NULL

    sb_writer surface_key;
    sb_map surface_names;
    SB_ARRAY(const struct sb_mz_surface *) surfaces;
    sb_map vehicle_model_paths; // to `vehicle_models`, which holds NULL for a file that could not be read
    SB_ARRAY(const struct sb_mz_model *) vehicle_models;
    bool said_shading; // the user has been told that normal maps and the like are left out
} sb_mz_install;

// The root is the nearest folder above `input` that holds scenery, models, textures or dynamic. Free `arena` when done.
sb_mz_install sb_mz_install_of(sb_importer *importer, const char *input);

// A folder below the root, or NULL.
const char *sb_mz_folder(sb_mz_install *install, const char *name);
// Finds `folder`/`stem`.`extension`. Returns NULL if it is missing, or `folder` is NULL.
const char *sb_mz_find(sb_mz_install *install, const char *folder, sb_str stem, const char *extension);
sb_str sb_mz_without_extension(sb_str name);

// The file that a scenery's name for a model means, or NULL. An E3D wins over a T3D, whichever the name says.
const char *sb_mz_find_model(sb_mz_install *install, sb_str name);
// Where the textures of a model file are looked for first: its own folder in dynamic, or the same path in textures.
// NULL if there is no such folder.
const char *sb_mz_texture_folder(sb_mz_install *install, const char *model_path);
// Warns if the model exists in both forms and the E3D, which the simulator would load, is the older.
void sb_mz_check_age(sb_mz_install *install, const char *model_path);
