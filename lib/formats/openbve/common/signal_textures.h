// A route names a signal with no extension, and means an object and, beside it, a numbered texture for each aspect.
#pragma once

#include "base/files.h"

// Whether the image is such a texture, of a signal that is among the `words`.
bool sb_bve_is_signal_texture(sb_files *files, const sb_map *words, const char *path);
