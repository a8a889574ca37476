// A web page that plays the scene: a package, and the web player that `./run web` builds.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_page;

// The web player that was built or installed with this program, or NULL.
const char *sb_find_web_player(sb_arena *arena);
