// The variables that OpenBVE offers its formulas.
#pragma once

#include "builder/formula_text.h"

typedef enum sb_indexing { SB_INDEX_NEVER, SB_INDEX_OPTIONAL, SB_INDEX_ALWAYS } sb_indexing;

typedef struct sb_openbve_variable {
    const char *name;
    double min, max;  // what a typical train or route goes through; equal if there is no telling
    const char *unit; // optional
    sb_control control;
    sb_indexing indexing;
    const char *alias; // optional
    sb_measure measure;
    bool needs_index; // the simulator accepts the bare name, and then miscalculates the formula
} sb_openbve_variable;

// Either spelling, in any letter case; NULL if there is none. `time`, `value` and their kin belong to the parser.
const sb_openbve_variable *sb_openbve_variable_named(sb_str name);

// These variables and no others, as inputs that start at 0.
extern const sb_dialect sb_openbve_dialect;
