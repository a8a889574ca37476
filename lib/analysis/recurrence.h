// Formulas that build on their own last value: what accumulates, such as a wheel's angle, and what approaches a target,
// such as a door. Both are recognised by their structure, however they are spelled.
#pragma once

#include "scene/formula.h"

typedef enum sb_recurrence_kind {
    SB_RECURRENCE_OTHER,       // neither of these, or no recurrence at all
    SB_RECURRENCE_ACCUMULATOR, // value + delta * speed / 0.43
    SB_RECURRENCE_APPROACH,    // if[open, min[value + delta, 1], max[value - delta, 0]]
} sb_recurrence_kind;

// What a recurrence does while its inputs and the time are held.
typedef struct sb_recurrence {
    sb_recurrence_kind kind;
    // An update adds per_second * delta + per_update. An approach that jumps to its target has neither.
    double per_second, per_update;
    double target;    // of an approach
    bool exponential; // an approach slows as it nears its target, and the two rates are those of its decay
    double modulus;   // an accumulator wraps after growing by this much; 0 if it never does
    bool exact;       // the formula is that sum and nothing more, inside at most one `mod`, `min` or `max`
} sb_recurrence;

// The kind that the formula has while some input keeps it moving. Numbers that depend on the inputs are NaN.
sb_recurrence sb_recurrence_of(const sb_formula *formula);
// What the formula does with the signals, curves and time of `scope`.
sb_recurrence sb_recurrence_at(const sb_formula *formula, const sb_scope *scope);

// The growth, or the decay, in one second of `update_hz` updates.
static inline double sb_recurrence_rate(const sb_recurrence *recurrence, double update_hz) {
    return recurrence->per_second + recurrence->per_update * update_hz;
}

// The seconds that an approach needs from the value `from`. An exponential one has then gone 99.9% of the way.
double sb_approach_duration(const sb_recurrence *approach, double from, double update_hz);
