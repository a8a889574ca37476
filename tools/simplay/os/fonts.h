// Finding the system's fonts: through fontconfig, and on Windows by their well-known names.
#pragma once

#include "simbake/base/str.h"

typedef struct font_finder font_finder;

// The finder is freed with `arena`.
font_finder *font_finder_new(sb_arena *arena);
// The files of installed sans-serif fonts that are likely to have the character, best first.
sb_names font_finder_files(sb_arena *arena, const font_finder *finder, uint32_t character);
