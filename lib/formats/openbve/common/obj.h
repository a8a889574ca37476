// Wavefront OBJ as OpenBVE reads it, for the files that its content names. An OBJ on its own goes through Assimp.
#pragma once

#include "formats/import.h"

// sb_import_asset() for an object that an OpenBVE file names.
uint32_t sb_bve_import_object(sb_importer *importer, const char *path, sb_location where);
