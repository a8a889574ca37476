// A conversion that also tells make, ninja or CMake what it depends on.
#pragma once

#include "base/diag.h"
#include "simbake/simbake.h"

// As sb_convert(). The depfile is written together with the outputs, or not at all.
bool convert_with_depfile(sb_arena *arena, const char *from, const char *to, const char *depfile,
                          const sb_options *options, sb_summary *summary, sb_diags *diags);
