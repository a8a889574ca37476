// The structure of formulas: comparing them, and interning their subexpressions so that equal ones have one index.
#pragma once

#include "base/map.h"
#include "scene/formula.h"

// An operation and its operands. Its bytes are the key by which it is interned, so it has no padding.
typedef struct sb_expression {
    uint32_t code, index; // as in sb_op
    uint32_t operands[3]; // earlier expressions; 0 where the operation has fewer
    uint32_t size;        // the number of operations in it when it is written out as a formula
    double number;
} sb_expression;

typedef struct sb_expressions {
    SB_ARRAY(sb_expression) list;
    sb_map indices;
} sb_expressions;

static inline sb_expressions sb_expressions_new(sb_arena *arena) {
    return (sb_expressions){.indices = {.arena = arena}};
}

// The index in `list` of an equal expression. A new one is added at the end.
uint32_t sb_expression_intern(sb_expressions *expressions, sb_expression expression);

bool sb_formula_equal(const sb_formula *a, const sb_formula *b);

// The size of the stack that a walk through the formula needs.
uint32_t sb_formula_depth(const sb_formula *formula);
