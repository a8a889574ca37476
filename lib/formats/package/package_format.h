// simbake's own packages, as a format. The runtime does the parsing.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_package;

// A package of every entry of a valid scene, and of `extra` chunks, which readers may skip and whose `path` is their
// tag; that may be NULL. The same scene gives the same bytes.
sb_bytes sb_package_build(sb_arena *arena, const sb_scene *scene, const sb_outputs *extra, uint32_t threads);
