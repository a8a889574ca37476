// Telling OpenBVE's folders by the paths of an add-on's files.
#pragma once

#include "base/str.h"

#define SB_BVE_RAILWAY_FOLDERS "Route Object Sound"

// Whether the path's last part is one of the `names`, which have spaces between.
bool sb_bve_is_named(const char *path, const char *names);
// The path up to the end of its first, or last, folder with one of the `names`. NULL if it has none.
const char *sb_bve_through_folder(sb_arena *arena, const char *path, const char *names, bool last);
void sb_bve_add_folder(sb_arena *arena, sb_names *folders, const char *folder);

// Whether the path is one of the folders, or lies below one.
bool sb_bve_is_in_any(const sb_names *folders, const char *path);

// The folders that are trains, sorted. A train within another's folder is a part of that one.
sb_names sb_bve_train_folders(sb_arena *arena, const sb_names *files);
// The folders that stand for Railway.
sb_names sb_bve_railway_folders(sb_arena *arena, const sb_names *files);
