// A function as a curve: every step and corner found exactly, and whatever is curved between them fitted.
#pragma once

#include "analysis/intervals.h"

#define SB_TABLE_KEYS 4096U // the most in one

typedef struct sb_table {
    sb_curve curve;
    bool stepped; // flat between its keys, and then equal to the function to the last bit
    bool jumps;
    double error;  // the worst that was measured
    uint64_t work; // operations that were evaluated or bounded
} sb_table;

typedef struct sb_table_plan {
    double from, to; // both included
    double slack;    // how far a fitted span may stray
    double sliver;   // pieces narrower than this are rounding's doing, and are left out
} sb_table_plan;

// Returns false if the function needs too many keys, or cannot be bounded. Only `work` then means anything.
bool sb_tabulate(sb_arena *arena, const sb_function *function, sb_table_plan plan, sb_table *table);
