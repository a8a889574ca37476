// Writing a scene as an `.animated` file, with its meshes, textures and sounds in a folder beside it.
#pragma once

#include "formats/export.h"

bool sb_animated_write(sb_exporter *exporter);
