// Mending the files that Assimp is given, where it would misread valid ones.
#pragma once

#include "formats/import.h"

// Reads the file that the user named, as Assimp is to have it. Returns false after saying why not.
bool sb_assimp_load_source(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes *bytes);

// The bytes that Assimp is to have of a material library of the OBJ file at `obj_path`.
sb_bytes sb_assimp_mend_mtl(sb_importer *importer, sb_arena *arena, const char *path, sb_bytes bytes,
                            const char *obj_path);
