// What a formula depends on, however it is spelled, and what it costs.
#pragma once

#include "scene/scene.h"

// The same formula to the last bit, with whatever cannot vary worked out, and without branches that are never taken or
// operations that change nothing. Random numbers are still drawn as often, since all formulas share one generator.
sb_formula sb_formula_simplify(sb_arena *arena, const sb_asset *asset, const sb_formula *formula);

#define SB_READS(name) (1U << SB_OP_##name)

typedef struct sb_reads {
    uint32_t kinds;      // SB_READS() of each source of change in it: SIGNAL, TIME, VALUE, RANDOM and so on
    uint32_t signals[2]; // the first two that differ, or SB_NONE
} sb_reads;

sb_reads sb_formula_reads(const sb_formula *formula);

// Roughly the time that one evaluation takes, counted in additions.
uint32_t sb_op_cost(const sb_asset *asset, const sb_op *op);
uint32_t sb_formula_cost(const sb_asset *asset, const sb_formula *formula);
uint32_t sb_curve_cost(const sb_curve *curve);

bool sb_formula_equal(const sb_formula *a, const sb_formula *b);

// The most operands that wait at once: the room that a stack needs for a walk through the formula.
uint32_t sb_formula_depth(const sb_formula *formula);
