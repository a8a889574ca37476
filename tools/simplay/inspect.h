// Descriptions of a model's parts, for the user who selects one.
#pragma once

#include "play/run.h"
#include "runtime/expanded.h"

typedef struct part_report {
    const char *name;
    sb_names lines;              // its size and range, and each formula that moves it with its value now
    SB_ARRAY(sb_input) controls; // the inputs that those formulas read, and then its asset's switches
} part_report;

part_report inspect_part(sb_arena *arena, sb_instance *instance, uint32_t node);

// A colour for each node: grey without a distance range, and from green for the nearest level to red for the fifth.
const sb_rgba *level_tints(sb_arena *arena, const sb_model *model);

// Formats a number for display.
SB_NEVER_NULL const char *readable(sb_arena *arena, double value);
// Formats a time of day as HH:MM:SS.
SB_NEVER_NULL const char *clock_text(sb_arena *arena, double time_s);
