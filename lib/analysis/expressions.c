#include "analysis/expressions.h"

uint32_t sb_expression_intern(sb_expressions *expressions, sb_expression expression) {
    expression.number += 0.0; // which turns -0 into 0
    uint32_t *index = sb_map_slot(&expressions->indices, SB_KEY(expression));
    if (*index == SB_NONE)
        *index = SB_PUSH(expressions->indices.arena, &expressions->list, expression);
    return *index;
}

bool sb_formula_equal(const sb_formula *a, const sb_formula *b) {
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->at[i].code != b->at[i].code || a->at[i].index != b->at[i].index || a->at[i].number != b->at[i].number)
            return false;
    }
    return true;
}

uint32_t sb_formula_depth(const sb_formula *formula) {
    uint32_t waiting = 0, most = 0;
    SB_EACH (const sb_op, op, *formula) {
        waiting += 1 - sb_op_operands(op->code);
        most = SB_MAX(most, waiting);
    }
    return most;
}
