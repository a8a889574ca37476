#include "builder/formula_build.h"

#include <string.h>

static sb_formula join(sb_arena *arena, const sb_formula *operands, size_t count, sb_op op) {
    assert(count == sb_op_operands(op.code));
    size_t total = 1;
    for (size_t i = 0; i < count; i++)
        total += operands[i].count;
    if (total >= SB_NONE)
        sb_out_of_memory(arena);
    sb_formula joined = {.at = sb_alloc_raw(arena, total, sizeof op)};
    for (size_t i = 0; i < count; i++) {
        assert(operands[i].count);
        memcpy(joined.at + joined.count, operands[i].at, operands[i].count * sizeof op);
        joined.count += operands[i].count;
    }
    joined.at[joined.count++] = op;
    return joined;
}

sb_formula sb_formula_number(sb_arena *arena, double number) {
    return join(arena, NULL, 0, (sb_op){.code = SB_OP_NUMBER, .number = number});
}

sb_formula sb_formula_signal(sb_arena *arena, uint32_t signal) {
    return join(arena, NULL, 0, (sb_op){.code = SB_OP_SIGNAL, .index = signal});
}

sb_formula sb_formula_leaf(sb_arena *arena, sb_opcode code) {
    return join(arena, NULL, 0, (sb_op){.code = code});
}

sb_formula sb_formula_curve(sb_arena *arena, uint32_t curve, sb_formula x) {
    return join(arena, &x, 1, (sb_op){.code = SB_OP_CURVE, .index = curve});
}

sb_formula sb_formula_unary(sb_arena *arena, sb_opcode code, sb_formula a) {
    return join(arena, &a, 1, (sb_op){.code = code});
}

sb_formula sb_formula_binary(sb_arena *arena, sb_formula a, sb_opcode code, sb_formula b) {
    return join(arena, (sb_formula[]){a, b}, 2, (sb_op){.code = code});
}

sb_formula sb_formula_if(sb_arena *arena, sb_formula condition, sb_formula then, sb_formula otherwise) {
    return join(arena, (sb_formula[]){condition, then, otherwise}, 3, (sb_op){.code = SB_OP_IF});
}

sb_formula sb_formula_substitute(sb_arena *arena, const sb_formula *formula, const sb_formula *meanings,
                                 uint32_t count) {
    sb_formula result = {0};
    bool replaced = false;
    SB_EACH (const sb_op, op, *formula) {
        bool replaces = op->code == SB_OP_SIGNAL && op->index < count && meanings[op->index].count;
        sb_formula piece = replaces ? meanings[op->index] : (sb_formula){.at = (sb_op *)op, .count = 1};
        memcpy(SB_EXTEND(arena, &result, piece.count), piece.at, piece.count * sizeof *op);
        replaced |= replaces;
    }
    result.capacity = 0;
    return replaced ? result : *formula;
}

uint32_t *sb_formula_starts(sb_arena *arena, const sb_formula *formula) {
    uint32_t *starts = SB_NEW(arena, uint32_t, formula->count);
    for (uint32_t i = 0; i < formula->count; i++) {
        starts[i] = i;
        for (uint32_t operands = sb_op_operands(formula->at[i].code); operands; operands--)
            starts[i] = starts[starts[i] - 1];
    }
    return starts;
}

bool sb_formula_is_number(const sb_formula *formula, double *number) {
    if (formula->count != 1 || formula->at[0].code != SB_OP_NUMBER)
        return false;
    *number = formula->at[0].number;
    return true;
}

bool sb_formula_uses(const sb_formula *formula, sb_opcode code) {
    SB_EACH (const sb_op, op, *formula)
        if (op->code == code)
            return true;
    return false;
}
