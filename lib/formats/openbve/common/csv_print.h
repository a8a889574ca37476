// Printing meshes as a CSV or B3D object, in the forms that OpenBVE 1.13 and 1.14 read alike.
#pragma once

#include "formats/openbve/common/patches.h"

typedef struct sb_bve_csv_style {
    bool b3d;
    bool in_folder; // the object goes into the output's folder, not beside it
} sb_bve_csv_style;

// Returns the text, and adds its textures to the output.
sb_bytes sb_bve_print_csv(sb_bve_output *output, const sb_bve_pieces *pieces, sb_bve_csv_style style);
