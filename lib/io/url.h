// The names of files as glTF and COLLADA give them.
#pragma once

#include "base/str.h"

// Decodes each `%XX` escape but `%00`.
SB_NEVER_NULL const char *sb_url_unescape(sb_arena *arena, const char *url);
// Escapes every byte but letters, digits, `-._~` and those in `kept`.
SB_NEVER_NULL const char *sb_url_escape(sb_arena *arena, const char *name, const char *kept);
