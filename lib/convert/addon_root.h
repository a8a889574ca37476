// How far around it a file that the user names may read. docs/add-ons.md has the rule.
#pragma once

#include "base/str.h"

// The real paths of the folders and files that belong with a file or folder on the disk, itself among them.
// There are none if it does not exist.
sb_names sb_addon_roots(sb_arena *arena, const char *path);

// The folder `name`, or `Train/name` or the like, beside the add-on folder that `path` lies in; or NULL.
// So a route in Railway finds a train of the same installation.
const char *sb_addon_sibling(sb_arena *arena, const char *path, const char *name);

// Whether it is the user's home or above it, a standard folder such as Downloads, or the temporary folder.
bool sb_is_personal_folder(sb_arena *scratch, const char *real_path);
