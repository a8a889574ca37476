// Reading a .x file: its frames, and the meshes in them.
#pragma once

#include "formats/import.h"

// The asset has one node, unless several named frames hold meshes or a mesh is used by reference; then it has a node
// for each frame. Returns SB_NONE after saying why.
uint32_t sb_x_read(sb_importer *importer, const char *path);
