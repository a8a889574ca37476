// Text formats forgive faulty lines one by one, so their readers make an empty asset of a file that is blank, zeroed or
// of another kind altogether. This is the one place that refuses those.
#pragma once

#include "formats/import.h"

// Returns false, after saying why, if nothing of the file that gave `asset` could be read. `first_diag` is how many
// entries the importer's diagnostics had before that.
bool sb_import_has_read_something(sb_importer *importer, const char *path, uint32_t asset, uint32_t first_diag);
