// A package of one asset, as the cache keeps it: an index with the small chunks in it, and then each large chunk on its
// own. So a texture that a thousand assets use is stored once, and read once when they are linked.
#pragma once

#include "base/outputs.h"
#include "runtime/package.h"

// Returns false with the reason in `diags`.
bool sb_part_split(sb_arena *arena, sb_bytes package, sb_outputs *pieces, sb_diags *diags);
// The chunks point into the pieces. Returns false if those do not fit together.
bool sb_part_join(sb_arena *arena, const sb_outputs *pieces, sb_chunks *chunks);
