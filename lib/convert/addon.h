// An add-on as it was downloaded: a file, a folder or an archive, and all that may be read on its behalf. Every command
// opens its input here.
#pragma once

#include "convert/convert.h"
#include "io/tree.h"

typedef struct sb_addon {
    sb_workspace workspace;
    sb_tree *tree;  // the opening thread's
    sb_files files; // on that tree
} sb_addon;

// One with nothing in it but the simulators' built-in content. Its paths start from `base`.
SB_NEVER_NULL sb_addon *sb_addon_new(sb_arena *arena, const char *base, const char *encoding);

// Lets a file, folder or archive be read, and nothing around it. It need not exist.
void sb_addon_allow(sb_addon *addon, const char *path);

// The functions below return false or NULL with the reason in `diags`.

// Adds what the user has named, with the rest of the add-on that it is part of. Returns the path to read it by.
const char *sb_addon_add(sb_addon *addon, const char *path, sb_diags *diags);
// Adds every file and folder that the user's options name.
bool sb_addon_add_options(sb_addon *addon, const sb_options *options, sb_diags *diags);

// The files below a folder, as sb_files_walk() gives them. In a folder that holds no asset, archives count as folders.
sb_names sb_addon_list(sb_addon *addon, const char *folder, const sb_names *avoid, sb_diags *diags);

// Adds the path and the options, and reads the asset that they mean: the file itself, the only main asset of a folder
// or archive, or the one that `options->asset` picks.
sb_scene *sb_addon_read(sb_arena *arena, sb_addon *addon, const char *path, const sb_options *options, sb_diags *diags);
// The same for the first of some files in memory, which make up the whole add-on.
sb_scene *sb_addon_read_memory(sb_arena *arena, sb_addon *addon, const sb_memory_file *files, size_t count,
                               const sb_options *options, sb_diags *diags);
