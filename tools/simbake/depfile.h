// `simbake convert --depfile`: tells make, ninja or CMake what a conversion read.
#pragma once

#include "pipeline/record.h"

// The real disk, with every answer noted in `record`.
SB_NEVER_NULL const sb_disk *depfile_disk(sb_arena *arena, sb_record *record);
// The rules for the output `to`. `diags` are the conversion's.
sb_bytes depfile_rules(sb_arena *arena, const sb_record *record, const char *to, const sb_diags *diags);
