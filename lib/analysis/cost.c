#include "analysis/cost.h"

uint32_t sb_curve_cost(const sb_curve *curve) {
    uint32_t cost = curve->period > 0 ? 5 : 3;
    for (uint32_t keys = curve->keys.count; keys > 1; keys /= 2)
        cost++;
    return cost;
}

uint32_t sb_op_cost(const sb_asset *asset, const sb_op *op) {
    static const uint8_t extra[SB_OP_COUNT] = {
        [SB_OP_MEMBER] = 8, [SB_OP_QUOTIENT] = 1, [SB_OP_MOD] = 1, [SB_OP_POWER] = 12, [SB_OP_EXP] = 5,
        [SB_OP_LOG] = 5,    [SB_OP_SIN] = 7,      [SB_OP_COS] = 7, [SB_OP_TAN] = 10,   [SB_OP_ARCTAN] = 7,
    };
    return op->code == SB_OP_CURVE ? sb_curve_cost(&asset->curves.at[op->index]) : 1U + extra[op->code];
}

uint32_t sb_formula_cost(const sb_asset *asset, const sb_formula *formula) {
    uint32_t cost = 0;
    SB_EACH (const sb_op, op, *formula)
        cost += sb_op_cost(asset, op);
    return cost;
}
