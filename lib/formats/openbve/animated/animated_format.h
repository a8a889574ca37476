// OpenBVE's animated objects: meshes put together and moved by formulas. See docs/openbve-animated.md.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_animated;

uint32_t sb_animated_read(sb_importer *importer, const char *path);
