// Proving from its structure alone that a function repeats.
#pragma once

#include "analysis/intervals.h"

// f(x) - rate * x repeats after `period`. That is 0 if the difference is constant, and infinite if it is made of
// repeating parts that never fall into step.
typedef struct sb_periodicity {
    double rate, period;
} sb_periodicity;

// Returns false if the function has none that can be shown.
bool sb_periodicity_of(sb_arena *scratch, const sb_function *function, sb_periodicity *periodicity);

// The least whole n for which n * `ratio` lies within `slack` of a whole number other than 0; or 0 if it passes `most`.
double sb_least_multiple(double ratio, double slack, double most);
