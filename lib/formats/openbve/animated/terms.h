// Formulas under construction for the writer: a graph in which equal terms are one, and numbers fold as it is built.
// A term is an index. Terms hold only OpenBVE's variables and operations.
#pragma once

#include "analysis/expressions.h"
#include "scene/scene.h"

// Kinds of term beyond sb_opcode. Each is its first operand where that can be written, and otherwise its second.
enum {
    SB_TERM_KEPT = SB_OP_COUNT, // the first uses `value` or `delta`, so it must be a whole function
    SB_TERM_STATE,              // the first is `currentState`, which only the object of the group `index` has
    SB_TERM_STAND_IN,           // the first never can; the second takes the place of the sb_stand_in `index`
};

// What OpenBVE lacks. It is a loss only if it is still there when the formula is written out.
typedef enum sb_stand_in {
    SB_FOR_MEMORY,
    SB_FOR_STEPS,
    SB_FOR_ELAPSED,
    SB_FOR_DARKNESS,
    SB_STAND_IN_COUNT
} sb_stand_in;

// OpenBVE has no names for parts of a formula, so shared terms are written out each time; this bounds the result.
#define SB_TERM_MOST_OPERATIONS 12000U

// In the graph, `number` is a term's value while all variables are 0, and `size` stops growing past the most.
typedef struct sb_terms {
    sb_arena *arena;
    sb_expressions graph;
    sb_asset asset; // holds the variables and curves
    sb_map variables;
    double tolerance; // for curves, in their own unit
} sb_terms;

sb_terms sb_terms_begin(sb_arena *arena, double tolerance);

uint32_t sb_term_number(sb_terms *terms, double number);
// The variable of that name, or with an `index` other than SB_NONE one member of it.
uint32_t sb_term_variable(sb_terms *terms, const char *name, uint32_t index);
// Operands that the code does not take are ignored.
uint32_t sb_term_make(sb_terms *terms, uint32_t code, uint32_t index, uint32_t a, uint32_t b, uint32_t c);
// The curve at `x`, spelt in arithmetic. The curve is borrowed.
uint32_t sb_term_curve(sb_terms *terms, const sb_curve *curve, uint32_t x);

static inline uint32_t sb_term_leaf(sb_terms *terms, sb_opcode code) {
    return sb_term_make(terms, code, 0, 0, 0, 0);
}
static inline uint32_t sb_term_unary(sb_terms *terms, sb_opcode code, uint32_t a) {
    return sb_term_make(terms, code, 0, a, 0, 0);
}
static inline uint32_t sb_term_binary(sb_terms *terms, uint32_t a, sb_opcode code, uint32_t b) {
    return sb_term_make(terms, code, 0, a, b, 0);
}
static inline uint32_t sb_term_with(sb_terms *terms, uint32_t a, sb_opcode code, double b) {
    return sb_term_binary(terms, a, code, sb_term_number(terms, b));
}
static inline uint32_t sb_term_if(sb_terms *terms, uint32_t condition, uint32_t then, uint32_t otherwise) {
    return sb_term_make(terms, SB_OP_IF, 0, condition, then, otherwise);
}

static inline bool sb_term_is_truth(const sb_terms *terms, uint32_t term) {
    const sb_expression *t = &terms->graph.list.at[term];
    uint32_t code = t->code == SB_TERM_STAND_IN ? terms->graph.list.at[t->operands[1]].code : t->code;
    return code >= SB_OP_EQUAL && code <= SB_OP_XOR;
}
static inline bool sb_term_is_number(const sb_terms *terms, uint32_t term) {
    return terms->graph.list.at[term].code == SB_OP_NUMBER;
}
static inline double sb_term_at_rest(const sb_terms *terms, uint32_t term) {
    return terms->graph.list.at[term].number;
}
static inline bool sb_term_is(const sb_terms *terms, uint32_t term, double number) {
    return sb_term_is_number(terms, term) && sb_term_at_rest(terms, term) == number;
}
static inline bool sb_term_is_too_long(const sb_terms *terms, uint32_t term) {
    return terms->graph.list.at[term].size > SB_TERM_MOST_OPERATIONS;
}

typedef struct sb_spelling {
    uint32_t group; // whose `currentState` can be read, or SB_NONE
    // Set this to get each curve as an SB_OP_CURVE of the time. `argument` then becomes the term that they are really
    // of, unless that differs between them; it starts as SB_NONE.
    bool keeps_curves;
    uint32_t argument;
    bool arguments_differ;
    unsigned stand_ins; // gets a bit for each sb_stand_in that is written
} sb_spelling;

// Writes out a term that is not too long, as a formula over `terms->asset`.
sb_formula sb_term_spell(const sb_terms *terms, sb_arena *arena, uint32_t term, sb_spelling *spelling);
