// Many files as one scene, for a package of many assets.
#pragma once

#include "convert/addon.h"

typedef struct sb_source_file {
    const char *path;
    const char *name; // of its entry
    bool optional;    // it was only found in a folder, so it is skipped if it turns out to be no asset
} sb_source_file;

typedef SB_ARRAY(sb_source_file) sb_sources;

// Adds a file under its own name, or every asset in a folder or an archive under its path from there.
// Returns false with the reason in `diags`.
bool sb_sources_add(sb_addon *addon, const char *path, sb_sources *sources, sb_diags *diags);

// Reads each source as an entry. What they share is read and stored once. `skipped` counts the files that are routes
// or the like. Returns NULL, after reading them all, if any fails or none is an asset.
sb_scene *sb_read_all(sb_arena *arena, sb_files *files, const sb_sources *sources, const sb_options *options,
                      uint32_t *skipped, sb_diags *diags);
