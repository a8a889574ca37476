// Listing every file below a folder.
#pragma once

#include "base/files.h"

// Their paths from `folder`, sorted. It passes over hidden names, what macOS adds to a zip, a link to a folder that has
// been walked already, and the files and folders in `avoid`, which may be NULL.
// A folder that cannot be listed is reported.
sb_names sb_files_walk(sb_files *files, const char *folder, const sb_names *avoid, sb_diags *diags);
