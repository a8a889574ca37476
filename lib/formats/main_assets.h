// The main assets of an add-on: its trains, routes, sceneries and ships, however many folders down.
#pragma once

#include "formats/format.h"

// Those among `names`, which are the files below `folder`, and among the folders that hold them. The result is sorted
// and relative to `folder`, which is "" if it is one itself. An asset of several files is listed once.
sb_names sb_main_assets(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names);

// The same, with each that is a folder given as the file that stands for it.
sb_names sb_main_asset_files(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names);

// What a user may mean by the folder: its main assets, or if it has none, the assets that no other uses.
sb_names sb_asset_choices(sb_importer *importer, const char *folder, const sb_names *names);

// The path of the asset that is meant: the one whose path ends in `wanted`, or if that is NULL the only main asset.
// Where there is no main asset, it is the only asset that no other uses. Returns NULL after listing the choices.
const char *sb_choose_asset(sb_importer *importer, const char *folder, const sb_names *names, const char *wanted);
