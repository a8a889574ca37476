// A train's cab, from any of the files that can describe one.
#pragma once

#include "formats/import.h"

// The cabs that a train's folder may hold, in the order that the simulator prefers them. Ends at NULL.
extern const char *const sb_cab_names[];

// Reads a panel's `.cfg` or `.xml` file, whose paths count from the train's folder. Returns SB_NONE after
// sb_import_refuse().
uint32_t sb_cab_read_panel(sb_importer *importer, const char *folder, const char *path);

// The same for a cab that a train names at `where`, which may also be any object. Each file is read once.
uint32_t sb_cab_import(sb_importer *importer, const char *folder, const char *path, sb_location where);
