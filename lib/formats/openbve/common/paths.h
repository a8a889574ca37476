// OpenBVE's rule for the paths in its files, which its objects, animated objects and trains share.
#pragma once

#include "formats/import.h"

// The file that `name` means in `from_file`, or NULL; nothing is reported. It is sb_files_find() from that file's
// folder, and also: `a ?? b` is the first that exists, and a path with a drive letter means its last part.
const char *sb_bve_find(sb_importer *importer, const char *from_file, sb_str name);

// Why sb_bve_find() found nothing: true if `name` has a character that no path may have, false if it is just missing.
bool sb_bve_path_is_invalid(sb_str name);
