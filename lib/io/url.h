// The names of files as glTF and COLLADA give them.
#pragma once

#include "base/str.h"

// With the byte that each `%XX` stands for in its place, unless that is a NUL.
SB_NEVER_NULL const char *sb_url_unescape(sb_arena *arena, const char *url);
