// Records the changes to the inputs with their times, to be saved as a drive.
#pragma once

#include "simbake/base/bytes.h"
#include "simbake/base/map.h"

typedef struct change {
    double t_s, value;
    uint32_t column;
} change;

typedef struct recording {
    sb_arena *arena;
    sb_map column_names;
    sb_names columns;
    SB_ARRAY(change) changes;
} recording;

recording *recording_new(sb_arena *arena);
// `t_s` may not decrease from one call to the next.
void recording_add(recording *recorded, double t_s, const char *input, double value);
// The recording as a CSV file for --drive, which lasts at least `length_s`.
sb_bytes recording_csv(const recording *recorded, sb_arena *arena, double length_s);
