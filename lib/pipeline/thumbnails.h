// Thumbnails, many in one run of the player, which takes far longer to start than to draw one.
#pragma once

#include "base/bytes.h"

// Replaces each of the packages by a PNG file of it, or by no bytes if the player cannot make one.
void sb_render_thumbnails(sb_arena *arena, const char *player, bool for_site, sb_bytes *files, uint32_t count);
