// Logic bricks: the brick file, and the .blend files of Blender's game engine.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_bricks, sb_format_blend;
