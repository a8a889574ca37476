// Interval arithmetic on formulas: a formula's range over an interval of its input, and its continuity there.
//
// Rounding is monotonic, so bounds computed with the runtime's own arithmetic enclose exactly what the runtime
// computes. That makes them a proof, which locates a step to the last bit.
#pragma once

#include "scene/scene.h"

// In order, from the smoothest to the least smooth.
typedef enum sb_continuity {
    SB_CONTINUITY_FLAT,
    SB_CONTINUITY_STRAIGHT,
    SB_CONTINUITY_CURVED,
    SB_CONTINUITY_BROKEN, // it may have a step or a corner
} sb_continuity;

// The ends are infinite if the value may be infinite or NaN.
typedef struct sb_interval {
    double low, high;
    sb_continuity continuity;
} sb_interval;

static inline sb_interval sb_interval_point(double value) {
    return (sb_interval){.low = value, .high = value, .continuity = SB_CONTINUITY_FLAT};
}

// The result of an operation whose operands lie within these intervals. A leaf other than a number may be anything
// finite.
sb_interval sb_interval_apply(const sb_asset *asset, const sb_op *op, const sb_interval *operands);

// The range of a formula's values. With `usual_inputs`, signals are assumed to stay within their declared ranges.
sb_interval sb_formula_interval(sb_arena *scratch, const sb_asset *asset, const sb_formula *formula, bool usual_inputs);

// A formula of one variable, x, which it spells SB_OP_TIME.
typedef struct sb_function {
    const sb_asset *asset;
    sb_formula formula;
    sb_interval *stack;
} sb_function;

// Makes a function of a formula, in which every leaf but a number stands for x.
sb_function sb_function_of(sb_arena *arena, const sb_asset *asset, const sb_formula *formula);
double sb_function_at(const sb_function *function, double x);
sb_interval sb_function_over(const sb_function *function, double from, double to);
