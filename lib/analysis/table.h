// A function as a curve: every step and corner found exactly, and whatever is curved between them fitted.
#pragma once

#include "analysis/intervals.h"

#define SB_TABLE_KEYS 4096U // the most keys in one table

typedef struct sb_table {
    sb_curve curve;
    bool stepped; // constant between its keys, and then bit-exact
    bool jumps;
    double error;  // the largest measured error
    uint64_t work; // operations that were evaluated or bounded
} sb_table;

typedef struct sb_table_plan {
    double from, to; // both included
    double slack;    // the tolerance of a fitted span
    double sliver;   // pieces narrower than this come from rounding, and are left out
} sb_table_plan;

// Returns false if the function needs too many keys, or cannot be bounded. Only `work` then means anything.
bool sb_tabulate(sb_arena *arena, const sb_function *function, sb_table_plan plan, sb_table *table);
