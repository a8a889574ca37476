// Putting formulas together, and taking them apart. Results are new arrays; operands are left alone.
#pragma once

#include "scene/formula.h"

sb_formula sb_formula_number(sb_arena *arena, double number);
sb_formula sb_formula_signal(sb_arena *arena, uint32_t signal);
// SB_OP_TIME, SB_OP_VALUE and the like.
sb_formula sb_formula_leaf(sb_arena *arena, sb_opcode code);
sb_formula sb_formula_curve(sb_arena *arena, uint32_t curve, sb_formula x);
sb_formula sb_formula_unary(sb_arena *arena, sb_opcode code, sb_formula a);
sb_formula sb_formula_binary(sb_arena *arena, sb_formula a, sb_opcode code, sb_formula b);
sb_formula sb_formula_if(sb_arena *arena, sb_formula condition, sb_formula then, sb_formula otherwise);

// The formula with each signal s below `count` replaced by meanings[s], unless that is empty. If nothing is replaced,
// this is the same array.
sb_formula sb_formula_substitute(sb_arena *arena, const sb_formula *formula, const sb_formula *meanings,
                                 uint32_t count);

// For each operation, where the subexpression that ends in it begins. The last operand of operation i ends at i - 1,
// and the one before any operand ends just before that operand begins.
uint32_t *sb_formula_starts(sb_arena *arena, const sb_formula *formula);
// Borrows the operations from `first` to `last`.
static inline sb_formula sb_formula_part(const sb_formula *formula, uint32_t first, uint32_t last) {
    return (sb_formula){.at = formula->at + first, .count = last - first + 1};
}

// Whether the formula is a single constant, which is then stored in `number`.
bool sb_formula_is_number(const sb_formula *formula, double *number);
bool sb_formula_uses(const sb_formula *formula, sb_opcode code);
