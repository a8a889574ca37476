// Logic bricks: the brick file, and the .blend files of Blender's game engine.
//
// Both become the tree of elements.h: brick_file.c parses one, and blend/ makes one. build*.c turn that into an asset.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_bricks, sb_format_blend;
