// Where a package's bytes come from: a file, or on a web page the page itself or a server.
#pragma once

#include "simbake/base/arena.h"
#include "simbake/runtime.h"

// Reads only the package's table; any thread may then read the rest.
// The package is closed when `arena` is freed. Returns NULL with the reason in `diags`.
sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags);
