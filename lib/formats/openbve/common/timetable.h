// The picture of a timetable, which a route lends to the cab.
#pragma once

#include "formats/import.h"

// The image of `--option timetable`, for the part at `where`. Returns SB_NONE after saying why.
uint32_t sb_bve_timetable_image(sb_importer *importer, sb_location where);
