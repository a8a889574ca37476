// The main assets of an add-on: its trains, routes, sceneries and ships, however many folders down.
#pragma once

#include "formats/format.h"

// Those among `names`, which are the files below `folder`, and among the folders that hold them. The result is sorted
// and relative to `folder`, which is "" if it is one itself. An asset of several files is listed once.
sb_names sb_main_assets(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names);
