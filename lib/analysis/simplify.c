#include "analysis/simplify.h"

#include "analysis/expressions.h"
#include "analysis/intervals.h"

// A subexpression that has been emitted, on the operand stack.
typedef struct operand {
    uint32_t first;
    bool is_random;
} operand;

static bool is_number(sb_interval bounds, double number) {
    return bounds.continuity == SB_CONTINUITY_FLAT && bounds.low == number;
}

// The operand that an operation returns unchanged, as in `x * 1`; or SB_NONE.
static uint32_t identity_operand(sb_opcode code, const sb_interval *operands) {
    switch (code) {
    case SB_OP_ADD:
    case SB_OP_MULTIPLY: {
        double neutral = code == SB_OP_MULTIPLY;
        return is_number(operands[1], neutral) ? 0 : is_number(operands[0], neutral) ? 1 : SB_NONE;
    }
    case SB_OP_SUBTRACT: return is_number(operands[1], 0) ? 0 : SB_NONE;
    case SB_OP_DIVIDE: return is_number(operands[1], 1) ? 0 : SB_NONE;
    case SB_OP_IF: return is_number(operands[0], 0) ? 2 : operands[0].low > 0 || operands[0].high < 0 ? 1 : SB_NONE;
    default: return SB_NONE;
    }
}

// Cuts the last `count` subexpressions down to the one that is `kept`.
static void keep_only(sb_formula *out, const operand *operands, uint32_t count, uint32_t kept) {
    uint32_t length = (kept + 1 < count ? operands[kept + 1].first : out->count) - operands[kept].first;
    if (kept)
        memmove(out->at + operands[0].first, out->at + operands[kept].first, length * sizeof *out->at);
    out->count = operands[0].first + length;
}

sb_formula sb_formula_simplify(sb_arena *arena, const sb_asset *asset, const sb_formula *formula) {
    sb_formula out = {.at = SB_NEW(arena, sb_op, formula->count)};
    uint32_t depth = sb_formula_depth(formula);
    operand *operands = SB_NEW(arena, operand, depth);
    sb_interval *bounds = SB_NEW(arena, sb_interval, depth);
    SB_EACH (const sb_op, op, *formula) {
        uint32_t count = sb_op_operands(op->code);
        operands -= count;
        bounds -= count;
        operand result = {.first = count ? operands[0].first : out.count, .is_random = op->code == SB_OP_RANDOM};
        for (uint32_t i = 0; i < count; i++)
            result.is_random |= operands[i].is_random;

        sb_interval value = sb_interval_apply(asset, op, bounds);
        uint32_t kept = identity_operand(op->code, bounds);
        if (!result.is_random && value.continuity == SB_CONTINUITY_FLAT && isfinite(value.low)) {
            out.count = result.first;
            out.at[out.count++] = (sb_op){.code = SB_OP_NUMBER, .number = value.low};
        } else if (!result.is_random && kept != SB_NONE) {
            keep_only(&out, operands, count, kept);
        } else {
            out.at[out.count++] = *op;
        }
        *operands++ = result;
        *bounds++ = value;
    }
    if (!operands[-1].is_random && bounds[-1].continuity == SB_CONTINUITY_FLAT && !isfinite(bounds[-1].low)) {
        out.at[0] = (sb_op){.code = SB_OP_NUMBER};
        out.count = 1;
    }
    return out;
}
