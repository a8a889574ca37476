// simbake's own packages, as a format. The runtime does the parsing.
#pragma once

#include "formats/format.h"
#include "runtime/package.h"

extern const sb_format sb_format_package;

// Builds a package of every entry of a valid scene. `extra`, which may be NULL, adds chunks that readers may skip, each
// with its tag in `path`. The same scene gives the same bytes. Of the options only `threads` and `memo` are used.
sb_bytes sb_package_build(sb_arena *arena, const sb_scene *scene, const sb_outputs *extra, const sb_options *options);
// The same from the chunks of other packages, whose blobs are taken over as they are stored. Returns no bytes if one
// of their scenes is damaged.
sb_bytes sb_package_link(sb_arena *arena, const sb_chunks *packages, uint32_t count, const sb_outputs *extra,
                         const sb_options *options);
