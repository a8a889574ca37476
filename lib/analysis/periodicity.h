// Proving from its structure alone that a function repeats.
#pragma once

#include "analysis/intervals.h"

// f(x) - rate * x repeats after `period`. The period is 0 if that difference is constant, and infinite if it is made of
// periodic terms with no common period.
typedef struct sb_periodicity {
    double rate, period;
} sb_periodicity;

// Returns false if no periodicity can be proved.
bool sb_periodicity_of(sb_arena *scratch, const sb_function *function, sb_periodicity *periodicity);

// The least whole n for which n * `ratio` lies within `slack` of a whole number other than 0; or 0 if it passes `most`.
double sb_least_multiple(double ratio, double slack, double most);
