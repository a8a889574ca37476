// Where a package's bytes come from: a file, or on a web page the page itself or a server.
#pragma once

#include "simbake/base/arena.h"
#include "simbake/runtime.h"

// The package is closed when `arena` is freed. Returns NULL with the reason in `diags`.
sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags);
