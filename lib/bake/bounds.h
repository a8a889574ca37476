// Interval arithmetic on formulas: what one can give over a whole stretch of its input, and how it runs there.
//
// Rounding never reverses an order, so ends worked out with the runtime's own arithmetic enclose exactly what the
// runtime computes. That makes these bounds a proof, good to the last bit of where a step lies.
#pragma once

#include "runtime/content.h"

// From the simplest to the least known.
typedef enum sb_course {
    SB_COURSE_FLAT,
    SB_COURSE_STRAIGHT,
    SB_COURSE_CURVED,
    SB_COURSE_BROKEN, // it may have a step or a corner
} sb_course;

// The ends are infinite if the value may be infinite or NaN.
typedef struct sb_bounds {
    double low, high;
    sb_course course;
} sb_bounds;

static inline sb_bounds sb_bounds_point(double value) {
    return (sb_bounds){value, value, SB_COURSE_FLAT};
}

// Of an operation over operands within these. A leaf other than a number may be anything finite.
sb_bounds sb_bounds_apply(const sb_asset *asset, const sb_op *op, const sb_bounds *operands);

// All that a formula can give. With `usual_inputs`, signals are taken to stay within their ranges.
sb_bounds sb_formula_bounds(sb_arena *scratch, const sb_asset *asset, const sb_formula *formula, bool usual_inputs);

// A formula of one variable, x, which it spells SB_OP_TIME.
typedef struct sb_function {
    const sb_asset *asset;
    sb_formula formula;
    sb_bounds *stack;
} sb_function;

// Takes every leaf but the numbers to be x.
sb_function sb_function_of(sb_arena *arena, const sb_asset *asset, const sb_formula *formula);
double sb_function_at(const sb_function *function, double x);
sb_bounds sb_function_over(const sb_function *function, double from, double to);
