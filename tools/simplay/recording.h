// What was done to the inputs, and when: a drive in the making.
#pragma once

#include "base/bytes.h"
#include "base/map.h"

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
// Times never fall.
void recording_add(recording *recorded, double t_s, const char *input, double value);
// As a CSV file for --drive, which lasts at least `length_s`.
sb_bytes recording_csv(const recording *recorded, sb_arena *arena, double length_s);
