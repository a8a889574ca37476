// Formulas: flat, post-order arrays of operations, and the curves that they can sample.
#pragma once

#include "base/arena.h"

#include <float.h>
#include <math.h>

// Name and operand count. The numbers go into packages: add at the end only.
// Truth is "not 0", comparisons give 0 or 1, and every operand is always evaluated.
// clang-format off
#define SB_OPS(X) \
    X(NUMBER, 0)      /* `number` */ \
    X(SIGNAL, 0)      /* the signal `index` */ \
    X(MEMBER, 1)      /* of the family whose bare name is the signal `index`; the operand is rounded */ \
    X(TIME, 0)        /* seconds since the first midnight */ \
    X(ELAPSED, 0)     /* seconds since the first step */ \
    X(VALUE, 0)       /* this formula's last result, at first 0 */ \
    X(DELTA, 0)       /* seconds since the group last updated */ \
    X(STATE, 0)       /* the state that the group shows, or -1 */ \
    X(UPDATES, 0)     /* how often the group has updated before; outside a group, the number of the step */ \
    X(CURVE, 1)       /* the curve `index` at the operand */ \
    X(RANDOM, 2)      /* in [a, b), anew each time */ \
    X(RANDOM_ONCE, 2) /* the same, but fixed by the seed, the placement and `index` */ \
    X(ADD, 2) X(SUBTRACT, 2) X(MULTIPLY, 2) X(NEGATE, 1) \
    X(DIVIDE, 2) X(QUOTIENT, 2) X(MOD, 2) /* rounding down; all three are 0 if b is */ \
    X(POWER, 2)       /* 0 for a negative exponent */ \
    X(MIN, 2) X(MAX, 2) X(ABS, 1) X(SIGN, 1) X(FLOOR, 1) X(CEILING, 1) \
    X(ROUND, 1)       /* halves to even */ \
    X(EXP, 1) X(LOG, 1) X(SQRT, 1) /* the last two are 0 unless the operand is positive */ \
    X(SIN, 1) X(COS, 1) X(TAN, 1) /* 0 at a pole */ X(ARCTAN, 1) \
    X(EQUAL, 2) X(UNEQUAL, 2) X(LESS, 2) X(GREATER, 2) X(LESS_EQUAL, 2) X(GREATER_EQUAL, 2) \
    X(NOT, 1) X(AND, 2) X(OR, 2) X(XOR, 2) X(IF, 3)

typedef enum sb_opcode {
#define X(name, operands) SB_OP_##name,
    SB_OPS(X)
#undef X
    SB_OP_COUNT
} sb_opcode;
// clang-format on

typedef struct sb_op {
    sb_opcode code;
    uint32_t index;
    double number;
} sb_op;

// An empty formula is an absent one.
typedef SB_ARRAY(sb_op) sb_formula;

// The evaluator's stack depth: enough for SB_LIMIT_FORMULA_NESTING levels of any shape.
#define SB_FORMULA_STACK 8192U

uint32_t sb_op_operands(sb_opcode code);
// Whether the result follows from the operands alone, so that sb_op_apply() can give it.
static inline bool sb_op_is_pure(sb_opcode code) {
    return code >= SB_OP_ADD;
}
double sb_op_apply(sb_opcode code, const double *operands);
// Whether its `index` is a signal: the one that it reads, or the bare name of a family whose member it computes.
static inline bool sb_op_names_signal(const sb_op *op) {
    return op->code == SB_OP_SIGNAL || op->code == SB_OP_MEMBER;
}

// Rounds a computed index to a family member's number: to the nearest, halves to even.
int32_t sb_member_index(double index);

// ---- Curves

// How a curve gets from a key to the next.
typedef enum sb_interpolation { SB_STEP, SB_LINEAR, SB_CUBIC } sb_interpolation;

typedef struct sb_key {
    double x, y;
    sb_interpolation interpolation;
    double slope_in, slope_out; // of a cubic Hermite span that ends or starts here
} sb_key;

// A curve has at least one key, in order of x. Of two keys with the same x, the later applies from there on. Outside
// its keys the curve is flat.
typedef struct sb_curve {
    SB_ARRAY(sb_key) keys;
    double period; // if above 0, x is first taken modulo this
} sb_curve;

// A cubic span of this length, at a share of the way from one key to the next.
static inline double sb_hermite(double from, double to, double slope_out, double slope_in, double span, double s) {
    return from + (to - from) * s * s * (3 - 2 * s) + span * s * (1 - s) * ((1 - s) * slope_out - s * slope_in);
}

double sb_curve_at(const sb_curve *curve, double x);

// ---- Evaluation

// What a formula's leaves read.
typedef struct sb_scope {
    const double *signals;
    const sb_curve *curves;
    double time_s, elapsed_s, value, delta_s, state, updates;
    uint64_t seed;    // for SB_OP_RANDOM_ONCE
    uint64_t *random; // the generator for SB_OP_RANDOM
    // If this is NULL, every member reads the bare name.
    double (*member)(const void *owner, uint32_t family, double index);
    const void *owner;
} sb_scope;

static inline double sb_finite_or_zero(double x) {
    return fabs(x) <= DBL_MAX ? x : 0;
}

// Evaluates a validated formula that is not empty. The result may be infinite or NaN, as an operand may.
double sb_formula_compute(const sb_formula *formula, const sb_scope *scope);

// As sb_formula_compute(), but an infinite or NaN result becomes 0.
static inline double sb_formula_eval(const sb_formula *formula, const sb_scope *scope) {
    return sb_finite_or_zero(sb_formula_compute(formula, scope));
}
