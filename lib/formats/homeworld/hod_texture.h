// The textures inside a classic .hod, made into image files.
#pragma once

#include "formats/homeworld/ship.h"

// `in` is the payload of an LMIP chunk. Returns the scene's image, or SB_NONE after a warning. An `opaque` image loses
// its alpha, so that no later stage takes the hull's masks for transparency.
uint32_t sb_hw_read_texture(sb_hw_ship *ship, sb_reader in, bool opaque, sb_location where);
