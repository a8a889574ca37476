// The commands of CSV and B3D objects.
#pragma once

#include "formats/import.h"

// Runs a file's commands, and returns an asset of one node; or SB_NONE after saying why.
uint32_t sb_csv_read(sb_importer *importer, const char *path);
