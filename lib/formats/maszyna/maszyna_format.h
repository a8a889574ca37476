// MaSzyna: models as text (T3D) and in binary (E3D), and sceneries. docs/maszyna.md is the manual.
//
//     t3d_read, e3d_read -> submodels -> model -> an asset for each way in which the model is used
//     scenery_read       -> scenery   -> scenery_build, which places those assets, and scenery_events
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_t3d, sb_format_e3d, sb_format_scenery;
