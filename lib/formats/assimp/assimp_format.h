// The formats that Assimp reads and writes for us.
#pragma once

#include "formats/format.h"

extern const sb_format sb_format_obj, sb_format_stl, sb_format_fbx, sb_format_collada, sb_format_assimp_others;

uint32_t sb_assimp_read(sb_importer *importer, const char *path);
// Writes the scene through Assimp. `format` is Assimp's name for the output format.
bool sb_assimp_write(sb_exporter *exporter, const char *format);
