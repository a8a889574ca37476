// Text for XML and HTML.
#pragma once

#include "base/arena.h"

// Whatever the bytes, the result is only text, between tags or in a quoted attribute. NULL gives "".
SB_NEVER_NULL const char *sb_markup_text(sb_arena *arena, const char *text);
