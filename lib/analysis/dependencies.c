#include "analysis/dependencies.h"

#include "analysis/intervals.h"

// A subexpression that has been written out, and waits to be an operand.
typedef struct operand {
    uint32_t first;
    bool draws; // a random number
} operand;

static bool is_number(sb_interval bounds, double number) {
    return bounds.continuity == SB_CONTINUITY_FLAT && bounds.low == number;
}

// The operand that an operation would only hand on, or SB_NONE.
static uint32_t handed_on(sb_opcode code, const sb_interval *operands) {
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

uint32_t sb_formula_depth(const sb_formula *formula) {
    uint32_t waiting = 0, most = 0;
    SB_EACH (const sb_op, op, *formula) {
        waiting += 1 - sb_op_operands(op->code);
        most = SB_MAX(most, waiting);
    }
    return most;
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
        operand result = {count ? operands[0].first : out.count, op->code == SB_OP_RANDOM};
        for (uint32_t i = 0; i < count; i++)
            result.draws |= operands[i].draws;

        sb_interval value = sb_interval_apply(asset, op, bounds);
        uint32_t kept = handed_on(op->code, bounds);
        if (!result.draws && value.continuity == SB_CONTINUITY_FLAT && isfinite(value.low)) {
            out.count = result.first;
            out.at[out.count++] = (sb_op){.code = SB_OP_NUMBER, .number = value.low};
        } else if (!result.draws && kept != SB_NONE) {
            keep_only(&out, operands, count, kept);
        } else {
            out.at[out.count++] = *op;
        }
        *operands++ = result;
        *bounds++ = value;
    }
    if (!operands[-1].draws && bounds[-1].continuity == SB_CONTINUITY_FLAT && !isfinite(bounds[-1].low)) {
        out.at[0] = (sb_op){.code = SB_OP_NUMBER};
        out.count = 1;
    }
    return out;
}

sb_reads sb_formula_reads(const sb_formula *formula) {
    sb_reads reads = {.signals = {SB_NONE, SB_NONE}};
    SB_EACH (const sb_op, op, *formula) {
        if (sb_op_is_pure(op->code) || op->code == SB_OP_NUMBER || op->code == SB_OP_CURVE)
            continue;
        reads.kinds |= 1U << op->code;
        if (op->code != SB_OP_SIGNAL && op->code != SB_OP_MEMBER)
            continue;
        if (reads.signals[0] == SB_NONE)
            reads.signals[0] = op->index;
        else if (reads.signals[1] == SB_NONE && op->index != reads.signals[0])
            reads.signals[1] = op->index;
    }
    return reads;
}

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

bool sb_formula_equal(const sb_formula *a, const sb_formula *b) {
    if (a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++) {
        if (a->at[i].code != b->at[i].code || a->at[i].index != b->at[i].index || a->at[i].number != b->at[i].number)
            return false;
    }
    return true;
}
