// How far around it a file that the user names may read. docs/add-ons.md has the rule.
#pragma once

#include "base/str.h"

// The real paths of the folders and files that belong with a file or folder on the disk, itself among them.
// There are none if it does not exist.
sb_names sb_addon_roots(sb_arena *arena, const char *path);

// Whether it is the user's home or above it, a standard folder such as Downloads, or the temporary folder.
bool sb_is_personal_folder(sb_arena *scratch, const char *real_path);
