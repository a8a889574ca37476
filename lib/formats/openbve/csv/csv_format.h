// OpenBVE's static objects: one language in two spellings, CSV and B3D.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_bve_object;
