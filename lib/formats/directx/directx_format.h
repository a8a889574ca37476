// DirectX .x files, as OpenBVE draws them.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_directx;
