// The formats that Assimp reads and writes for us.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_obj, sb_format_stl, sb_format_fbx, sb_format_collada, sb_format_assimp_others;
