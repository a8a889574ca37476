// The variables that OpenBVE offers its formulas.
#pragma once

#include "builder/formula_text.h"

typedef enum sb_indexing { SB_INDEX_NEVER, SB_INDEX_OPTIONAL, SB_INDEX_ALWAYS } sb_indexing;

typedef struct sb_openbve_variable {
    const char *name;
    double min, max;  // the range on a typical train or route; equal if unknown
    const char *unit; // optional
    sb_control control;
    sb_indexing indexing;
    const char *alias; // optional
    sb_measure measure;
    bool needs_index; // the simulator accepts the bare name, and then miscalculates the formula
} sb_openbve_variable;

// Finds a variable by its name or alias, in any letter case; NULL if there is none. Reserved words such as `time` and
// `value` belong to the parser.
const sb_openbve_variable *sb_openbve_variable_named(sb_str name);

// The dialect with exactly these variables, as inputs that start at 0.
extern const sb_dialect sb_openbve_dialect;
