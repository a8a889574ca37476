// MaSzyna: models as text (T3D) and in binary (E3D), vehicles and sceneries. docs/maszyna.md is the manual.
//
//     model/    T3D and E3D to and from submodels.h; model.h makes an asset for each way in which a model is used
//     scenery/  read*.c fill in scenery.h; build*.c make an asset of that, which places the models'
//     vehicle/  a vehicle's .fiz and .mmd to one asset, with its moving parts, its cab and its driving
//     write/    any scene to submodels.h, with textures and a scenery that works the model
//
// The others use the first. All text is read through tokens.h, and all files are found through install.h.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_t3d, sb_format_e3d, sb_format_scenery, sb_format_mmd;
