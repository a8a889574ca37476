// Writing a world as a route: `Railway/Route/NAME.csv`, with its objects in `Railway/Object/NAME`.
#pragma once

#include "formats/format.h"

// These three are for sb_format.
bool sb_route_claims_output(const char *path);
sb_installed sb_route_install(sb_arena *arena, const char *folder, const char *name);
bool sb_route_write(sb_exporter *exporter);
