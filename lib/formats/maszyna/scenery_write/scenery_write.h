// Writing a world as a scenery: `scenery/NAME.scn`, with a folder NAME in each of `scenery`, `models` and `textures`.
#pragma once

#include "formats/export.h"

bool sb_mz_write_world(sb_exporter *exporter);
