// Descriptions of a model and its parts, for the user of a player.
#pragma once

#include "base/str.h"
#include "simbake/runtime.h"

typedef struct sb_part_report {
    const char *name;
    sb_names lines;              // its size and range, and each formula that moves it with its value now
    SB_ARRAY(sb_input) controls; // the inputs that those formulas read, and then its asset's switches
} sb_part_report;

sb_part_report sb_inspect_part(sb_arena *arena, sb_instance *instance, uint32_t node);

typedef struct sb_model_variable {
    const char *name;
    uint32_t slot;
} sb_model_variable;
typedef SB_ARRAY(sb_model_variable) sb_model_variables;

// What the machines and drivers of the model's own asset write: states, properties and the like.
sb_model_variables sb_inspect_variables(sb_arena *arena, const sb_model *model);

typedef struct sb_halt {
    const char *name;  // empty for a station that is there only to hold a signal
    double position_m; // where the line's own train stops, or else where the station begins
} sb_halt;

// Fills in one of a line's stations. Returns false for an index past the last.
bool sb_inspect_station(const sb_model *model, uint32_t index, sb_halt *halt);

// For an input that is 1 while the pointer is over a node, that node's name; otherwise NULL.
const char *sb_hover_target(const sb_model *model, const sb_input *input);

// Formats a number for display.
SB_NEVER_NULL const char *sb_readable(sb_arena *arena, double value);
// Formats a time of day as HH:MM:SS.
SB_NEVER_NULL const char *sb_clock_text(sb_arena *arena, double time_s);
