// What the pure operations mean. The plain evaluator and the batches both inline these, so they cannot disagree.
#pragma once

#include "base/geometry.h"
#include "base/hints.h"
#include "scene/formula.h"

// The tangent as OpenBVE computes it: an argument within rounding error of a pole counts as the pole.
static inline double sb_tangent(double x) {
    double turns = x / SB_PI;
    return fabs(turns - floor(turns) - 0.5) <= floor(fabs(x)) * 1.38462643383279e-16 ? 0 : tan(x);
}

// An operation ignores the operands that it does not take. Tests use & and |, which need no branch.
static inline SB_ALWAYS_INLINE double sb_operate(sb_opcode code, double a, double b, double c) {
    switch (code) {
    case SB_OP_ADD: return a + b;
    case SB_OP_SUBTRACT: return a - b;
    case SB_OP_MULTIPLY: return a * b;
    case SB_OP_NEGATE: return -a;
    case SB_OP_DIVIDE: return b == 0 ? 0 : a / b;
    case SB_OP_QUOTIENT: return b == 0 ? 0 : floor(a / b);
    case SB_OP_MOD: return b == 0 ? 0 : a - b * floor(a / b);
    case SB_OP_POWER: return b < 0 ? 0 : pow(a, b);
    case SB_OP_MIN: return SB_MIN(a, b);
    case SB_OP_MAX: return SB_MAX(a, b);
    case SB_OP_ABS: return fabs(a);
    case SB_OP_SIGN: return (a > 0) - (a < 0);
    case SB_OP_FLOOR: return floor(a);
    case SB_OP_CEILING: return ceil(a);
    case SB_OP_ROUND: return rint(a);
    case SB_OP_EXP: return exp(a);
    case SB_OP_LOG: return a <= 0 ? 0 : log(a);
    case SB_OP_SQRT: return a <= 0 ? 0 : sqrt(a);
    case SB_OP_SIN: return sin(a);
    case SB_OP_COS: return cos(a);
    case SB_OP_TAN: return sb_tangent(a);
    case SB_OP_ARCTAN: return atan(a);
    case SB_OP_EQUAL: return a == b ? 1.0 : 0.0;
    case SB_OP_UNEQUAL: return a != b ? 1.0 : 0.0;
    case SB_OP_LESS: return a < b ? 1.0 : 0.0;
    case SB_OP_GREATER: return a > b ? 1.0 : 0.0;
    case SB_OP_LESS_EQUAL: return a <= b ? 1.0 : 0.0;
    case SB_OP_GREATER_EQUAL: return a >= b ? 1.0 : 0.0;
    case SB_OP_NOT: return a == 0 ? 1.0 : 0.0;
    case SB_OP_AND: return ((a != 0) & (b != 0)) ? 1.0 : 0.0;
    case SB_OP_OR: return ((a != 0) | (b != 0)) ? 1.0 : 0.0;
    case SB_OP_XOR: return (a != 0) != (b != 0) ? 1.0 : 0.0;
    default: return a != 0 ? b : c;
    }
}

// The state that a state driver's value picks, or -1.
static inline double sb_picked_state(double value, double state_count) {
    double state = rint(value) + 0.0; // never -0
    return ((state >= 0) & (state < state_count)) ? state : -1;
}
