// Making a JPEG file fit for other programs, without touching its texels.
#pragma once

#include "base/bytes.h"

// The file with a JFIF segment first, and without Exif, colour profiles and the like, which some programs would turn or
// tint it by. Returns no bytes if JFIF cannot describe it: CMYK, RGB, or a coding that browsers lack.
sb_bytes sb_jpeg_as_jfif(sb_arena *arena, sb_bytes jpeg);
