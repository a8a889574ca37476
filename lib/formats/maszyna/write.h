// Writes a T3D or an E3D, as the path's extension says, with its textures and the scenery that works it.
#pragma once

#include "formats/export.h"

bool sb_mz_write(sb_exporter *exporter);
