// The files of a train that the simulator uses and no reader opens.
#pragma once

#include "formats/import.h"

// Adds the plugin that ats.cfg names, with its own files, and the files that the simulator finds by their names alone.
// Warns if the plugin is missing.
void sb_train_side_files(sb_importer *importer, const char *folder, sb_names *paths);
