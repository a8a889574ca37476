// Formulas under construction for the writer: a graph in which equal expressions are one, and numbers fold as it is
// built. An expression is an index. Expressions hold only OpenBVE's variables and operations.
#pragma once

#include "analysis/expressions.h"
#include "scene/scene.h"

// Kinds of expression beyond sb_opcode. Each is its first operand where that can be written, and otherwise its second.
enum {
    SB_EXPR_KEPT = SB_OP_COUNT, // the first uses `value` or `delta`, so it must be a whole function
    SB_EXPR_STATE,              // the first is `currentState`, which only the object of the group `index` has
    SB_EXPR_STAND_IN,           // the first never can; the second takes the place of the sb_expr_stand_in `index`
};

// Features that OpenBVE lacks. One is reported as a loss only if it survives into a formula that is written.
typedef enum sb_expr_stand_in {
    SB_FOR_MEMORY,
    SB_FOR_STEPS,
    SB_FOR_ELAPSED,
    SB_FOR_DARKNESS,
    SB_STAND_IN_COUNT
} sb_expr_stand_in;

// OpenBVE has no names for parts of a formula, so shared expressions are written out each time; this bounds the result.
#define SB_EXPR_MOST_OPERATIONS 12000U

// In the graph, `number` is an expression's value while all variables are 0, and `size` stops growing past the most.
typedef struct sb_expr_builder {
    sb_arena *arena;
    sb_expressions graph;
    sb_asset asset; // holds the variables and curves
    sb_map variables;
    double tolerance; // for curves, in their own unit
} sb_expr_builder;

sb_expr_builder sb_expr_builder_new(sb_arena *arena, double tolerance);

uint32_t sb_expr_number(sb_expr_builder *exprs, double number);
// The variable of that name, or with an `index` other than SB_NONE one member of it.
uint32_t sb_expr_variable(sb_expr_builder *exprs, const char *name, uint32_t index);
// Makes an expression of an operation and its operands. Operands that the code does not take are ignored.
uint32_t sb_expr_make(sb_expr_builder *exprs, uint32_t code, uint32_t index, uint32_t a, uint32_t b, uint32_t c);
// The curve at `x`, expressed in arithmetic, since OpenBVE has no curves. The curve is borrowed.
uint32_t sb_expr_curve(sb_expr_builder *exprs, const sb_curve *curve, uint32_t x);

static inline uint32_t sb_expr_leaf(sb_expr_builder *exprs, sb_opcode code) {
    return sb_expr_make(exprs, code, 0, 0, 0, 0);
}
static inline uint32_t sb_expr_unary(sb_expr_builder *exprs, sb_opcode code, uint32_t a) {
    return sb_expr_make(exprs, code, 0, a, 0, 0);
}
static inline uint32_t sb_expr_binary(sb_expr_builder *exprs, uint32_t a, sb_opcode code, uint32_t b) {
    return sb_expr_make(exprs, code, 0, a, b, 0);
}
static inline uint32_t sb_expr_with(sb_expr_builder *exprs, uint32_t a, sb_opcode code, double b) {
    return sb_expr_binary(exprs, a, code, sb_expr_number(exprs, b));
}
static inline uint32_t sb_expr_if(sb_expr_builder *exprs, uint32_t condition, uint32_t then, uint32_t otherwise) {
    return sb_expr_make(exprs, SB_OP_IF, 0, condition, then, otherwise);
}

static inline bool sb_expr_is_truth(const sb_expr_builder *exprs, uint32_t expr) {
    const sb_expression *t = &exprs->graph.list.at[expr];
    uint32_t code = t->code == SB_EXPR_STAND_IN ? exprs->graph.list.at[t->operands[1]].code : t->code;
    return code >= SB_OP_EQUAL && code <= SB_OP_XOR;
}
static inline bool sb_expr_is_number(const sb_expr_builder *exprs, uint32_t expr) {
    return exprs->graph.list.at[expr].code == SB_OP_NUMBER;
}
static inline double sb_expr_at_rest(const sb_expr_builder *exprs, uint32_t expr) {
    return exprs->graph.list.at[expr].number;
}
static inline bool sb_expr_is(const sb_expr_builder *exprs, uint32_t expr, double number) {
    return sb_expr_is_number(exprs, expr) && sb_expr_at_rest(exprs, expr) == number;
}
static inline bool sb_expr_is_too_long(const sb_expr_builder *exprs, uint32_t expr) {
    return exprs->graph.list.at[expr].size > SB_EXPR_MOST_OPERATIONS;
}

typedef struct sb_spelling {
    uint32_t group; // whose `currentState` can be read, or SB_NONE
    // Set this to get each curve as an SB_OP_CURVE of the time. `argument` then becomes the expression that they are
    // really of, unless that differs between them; it starts as SB_NONE.
    bool keeps_curves;
    uint32_t argument;
    bool arguments_differ;
    unsigned stand_ins; // gets a bit for each sb_expr_stand_in that is written
} sb_spelling;

// Writes out an expression that is not too long, as a formula over `exprs->asset`.
sb_formula sb_expr_spell(const sb_expr_builder *exprs, sb_arena *arena, uint32_t expr, sb_spelling *spelling);
