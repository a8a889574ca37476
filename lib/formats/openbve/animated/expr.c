#include "formats/openbve/animated/expr.h"

#include "analysis/cubic_fit.h"
#include "analysis/key_reduction.h"

sb_expr_builder sb_expr_builder_new(sb_arena *arena, double tolerance) {
    sb_expr_builder exprs = {
        .arena = arena, .graph = sb_expressions_new(arena), .variables.arena = arena, .tolerance = tolerance};
    sb_expr_number(&exprs, 0); // so that an unused operand names an expression
    return exprs;
}

static uint32_t intern(sb_expr_builder *exprs, sb_expression expr) {
    expr.number = sb_finite_or_zero(expr.number);
    return sb_expression_intern(&exprs->graph, expr);
}

uint32_t sb_expr_number(sb_expr_builder *exprs, double number) {
    return intern(exprs, (sb_expression){.code = SB_OP_NUMBER, .size = 1, .number = number});
}

uint32_t sb_expr_variable(sb_expr_builder *exprs, const char *name, uint32_t index) {
    uint32_t *signal = sb_map_slot(&exprs->variables, sb_str_of(name));
    if (*signal == SB_NONE)
        *signal = SB_PUSH(exprs->arena, &exprs->asset.signals, (sb_signal){.name = name, .family = SB_NONE});
    return sb_expr_make(exprs, index == SB_NONE ? SB_OP_SIGNAL : SB_OP_MEMBER, *signal, index, 0, 0);
}

// ---- Folding

static uint32_t truth_of(sb_expr_builder *exprs, uint32_t expr) {
    return sb_expr_with(exprs, expr, SB_OP_UNEQUAL, 0);
}

// An expression that has one number while `condition` holds and another while not. A plain number has no condition.
typedef struct two_way {
    uint32_t condition;
    double numbers[2]; // when the condition is false, and when it is true
} two_way;

static bool as_two_way(const sb_expr_builder *exprs, uint32_t expr, two_way *way) {
    const sb_expression *t = &exprs->graph.list.at[expr];
    if (t->code == SB_OP_NUMBER)
        *way = (two_way){SB_NONE, {t->number, t->number}};
    else if (t->code == SB_OP_IF && sb_expr_is_number(exprs, t->operands[1]) &&
             sb_expr_is_number(exprs, t->operands[2]))
        *way =
            (two_way){t->operands[0], {sb_expr_at_rest(exprs, t->operands[2]), sb_expr_at_rest(exprs, t->operands[1])}};
    else if (sb_expr_is_truth(exprs, expr))
        *way = (two_way){expr, {0, 1}};
    else
        return false;
    return true;
}

// Folds an operation whose operands depend on one condition alone into a choice between two numbers. So a lamp whose
// mode is `section > 0` loses the arithmetic for all its other modes.
static uint32_t fold_switch(sb_expr_builder *exprs, const sb_expression *expr) {
    uint32_t condition = SB_NONE;
    double operands[2][3] = {{0}};
    for (uint32_t i = 0; i < sb_op_operands((sb_opcode)expr->code); i++) {
        two_way way;
        if (!as_two_way(exprs, expr->operands[i], &way) ||
            (way.condition != SB_NONE && condition != SB_NONE && way.condition != condition))
            return SB_NONE;
        condition = SB_MIN(condition, way.condition);
        operands[0][i] = way.numbers[0];
        operands[1][i] = way.numbers[1];
    }
    uint32_t otherwise = sb_expr_number(exprs, sb_op_apply((sb_opcode)expr->code, operands[0]));
    uint32_t then = sb_expr_number(exprs, sb_op_apply((sb_opcode)expr->code, operands[1]));
    if (sb_expr_is(exprs, then, 1) && sb_expr_is(exprs, otherwise, 0) && sb_expr_is_truth(exprs, condition))
        return condition;
    bool is_that_already = expr->code == SB_OP_IF && expr->operands[0] == condition && expr->operands[1] == then &&
                           expr->operands[2] == otherwise;
    return is_that_already ? SB_NONE : sb_expr_if(exprs, condition, then, otherwise);
}

// Applies the identities of a commutative operation of which `number` is one operand.
static uint32_t fold_either_way(sb_expr_builder *exprs, uint32_t code, uint32_t other, double number) {
    if ((code == SB_OP_ADD && number == 0) || (code == SB_OP_MULTIPLY && number == 1))
        return other;
    if (code == SB_OP_MULTIPLY && number == -1)
        return sb_expr_unary(exprs, SB_OP_NEGATE, other);
    if ((code == SB_OP_MULTIPLY || code == SB_OP_AND) && number == 0)
        return sb_expr_number(exprs, 0);
    if (code == SB_OP_OR && number != 0)
        return sb_expr_number(exprs, 1);
    return code == SB_OP_AND || code == SB_OP_OR ? truth_of(exprs, other) : SB_NONE;
}

// A simpler expression that means the same, or SB_NONE.
static uint32_t fold(sb_expr_builder *exprs, uint32_t code, uint32_t a, uint32_t b, uint32_t c) {
    sb_expression first = exprs->graph.list.at[a], second = exprs->graph.list.at[b];
    switch (code) {
    case SB_OP_MOD: return first.code == SB_OP_MOD && first.operands[1] == b ? a : SB_NONE;
    case SB_OP_IF:
        if (first.code == SB_OP_NUMBER)
            return first.number != 0 ? b : c;
        return b == c ? b : SB_NONE;
    case SB_OP_NEGATE: return first.code == SB_OP_NEGATE ? first.operands[0] : SB_NONE;
    case SB_OP_NOT: // OpenBVE misreads `!` after another operator, and after itself
        return sb_expr_with(exprs, a, SB_OP_EQUAL, 0);
    case SB_OP_LESS: // and refuses a `<` that comes soon after `cars` in postfix
        return sb_map_get(&exprs->variables, SB_STR("cars")) != SB_NONE ? sb_expr_binary(exprs, b, SB_OP_GREATER, a)
                                                                        : SB_NONE;
    case SB_OP_SUBTRACT:
        if (second.code == SB_OP_NUMBER && second.number <= 0)
            return sb_expr_with(exprs, a, SB_OP_ADD, -second.number);
        return sb_expr_is(exprs, a, 0) ? sb_expr_unary(exprs, SB_OP_NEGATE, b) : SB_NONE;
    case SB_OP_DIVIDE: return sb_expr_is(exprs, b, 1) ? a : SB_NONE;
    case SB_OP_ADD:
    case SB_OP_MULTIPLY:
    case SB_OP_AND:
    case SB_OP_OR:
        if (code == SB_OP_ADD && second.code == SB_OP_NEGATE)
            return sb_expr_binary(exprs, a, SB_OP_SUBTRACT, second.operands[0]);
        if (code == SB_OP_ADD && second.code == SB_OP_NUMBER && second.number < 0)
            return sb_expr_with(exprs, a, SB_OP_SUBTRACT, -second.number);
        if (code == SB_OP_AND && a == b)
            return truth_of(exprs, a);
        if (second.code == SB_OP_NUMBER)
            return fold_either_way(exprs, code, a, second.number);
        return first.code == SB_OP_NUMBER ? fold_either_way(exprs, code, b, first.number) : SB_NONE;
    default: return SB_NONE;
    }
}

// Whether an expression is written as one of its operands. A curve's operands are its argument and its arithmetic form.
static bool is_a_choice(uint32_t code) {
    return code >= SB_OP_COUNT || code == SB_OP_CURVE;
}

uint32_t sb_expr_make(sb_expr_builder *exprs, uint32_t code, uint32_t index, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t count = is_a_choice(code) ? 2 : sb_op_operands((sb_opcode)code);
    sb_expression expr = {
        .code = code, .index = index, .operands = {count > 0 ? a : 0, count > 1 ? b : 0, count > 2 ? c : 0}, .size = 1};
    double numbers[3] = {0};
    bool all_numbers = true;
    for (uint32_t i = 0; i < count; i++) {
        const sb_expression *operand = &exprs->graph.list.at[expr.operands[i]];
        numbers[i] = operand->number;
        all_numbers &= operand->code == SB_OP_NUMBER;
        expr.size = is_a_choice(code) ? SB_MAX(expr.size, operand->size) : expr.size + operand->size;
    }
    expr.size = SB_MIN(expr.size, SB_EXPR_MOST_OPERATIONS + 1);
    if (is_a_choice(code) || !sb_op_is_pure((sb_opcode)code)) {
        expr.number = is_a_choice(code) ? numbers[1] : 0;
        return intern(exprs, expr);
    }
    expr.number = sb_op_apply((sb_opcode)code, numbers);
    if (all_numbers)
        return sb_expr_number(exprs, expr.number);
    uint32_t simpler = fold_switch(exprs, &expr);
    if (simpler == SB_NONE)
        simpler = fold(exprs, code, expr.operands[0], expr.operands[1], expr.operands[2]);
    return simpler != SB_NONE ? simpler : intern(exprs, expr);
}

// ---- Curves: the first key's value, plus what each span has added by x

static uint32_t progress(sb_expr_builder *exprs, uint32_t x, const sb_key *from, const sb_key *to) {
    uint32_t since = sb_expr_with(exprs, sb_expr_with(exprs, x, SB_OP_SUBTRACT, from->x), SB_OP_MAX, 0);
    return sb_expr_with(exprs, since, SB_OP_MIN, to->x - from->x);
}

static uint32_t span_expr(sb_expr_builder *exprs, uint32_t x, const sb_key *from, const sb_key *to) {
    double width = to->x - from->x, rise = to->y - from->y;
    if (width <= 0 || from->interpolation == SB_STEP)
        return sb_expr_with(exprs, sb_expr_with(exprs, x, SB_OP_GREATER_EQUAL, to->x), SB_OP_MULTIPLY, rise);
    uint32_t t = progress(exprs, x, from, to);
    double slope = rise / width;
    if (from->interpolation == SB_LINEAR)
        return sb_expr_with(exprs, t, SB_OP_MULTIPLY, slope);
    double square = (3 * slope - 2 * from->slope_out - to->slope_in) / width;
    double cube = (from->slope_out + to->slope_in - 2 * slope) / (width * width);
    uint32_t sum = sb_expr_with(exprs, sb_expr_with(exprs, t, SB_OP_MULTIPLY, cube), SB_OP_ADD, square);
    sum = sb_expr_with(exprs, sb_expr_binary(exprs, sum, SB_OP_MULTIPLY, t), SB_OP_ADD, from->slope_out);
    return sb_expr_binary(exprs, sum, SB_OP_MULTIPLY, t);
}

uint32_t sb_expr_curve(sb_expr_builder *exprs, const sb_curve *curve, uint32_t x) {
    if (sb_expr_is_number(exprs, x))
        return sb_expr_number(exprs, sb_curve_at(curve, sb_expr_at_rest(exprs, x)));
    uint32_t within = curve->period > 0 ? sb_expr_with(exprs, x, SB_OP_MOD, curve->period) : x;
    const sb_key *from = curve->keys.at, *last = &SB_LAST(curve->keys);
    uint32_t sum = sb_expr_number(exprs, from->y);
    while (from < last && !sb_expr_is_too_long(exprs, sum)) {
        sb_key ends[2];
        const sb_key *to = sb_keys_fit_cubic(from, last, exprs->tolerance, ends);
        if (!to) {
            to = sb_keys_span_end(from, last, exprs->tolerance);
            ends[0] = *from;
            ends[1] = *to;
        }
        sum = sb_expr_binary(exprs, sum, SB_OP_ADD, span_expr(exprs, within, &ends[0], &ends[1]));
        from = to;
    }
    if (sb_expr_is_number(exprs, sum))
        return sum;
    return sb_expr_make(exprs, SB_OP_CURVE, SB_PUSH(exprs->arena, &exprs->asset.curves, *curve), x, sum, 0);
}

// ---- Writing out

static uint32_t choose(const sb_expression *expr, bool is_whole, sb_spelling *spelling) {
    if ((expr->code == SB_EXPR_KEPT && !is_whole) || expr->code == SB_EXPR_STAND_IN)
        spelling->stand_ins |= 1U << expr->index;
    bool first = expr->code == SB_EXPR_KEPT ? is_whole : expr->code == SB_EXPR_STATE && expr->index == spelling->group;
    return expr->operands[first ? 0 : 1];
}

// Emits the operations in reverse: reversed post-order is pre-order with the last operand first, which needs no
// recursion.
sb_formula sb_expr_spell(const sb_expr_builder *exprs, sb_arena *arena, uint32_t expr, sb_spelling *spelling) {
    sb_formula formula = {0};
    sb_indices waiting = {0};
    SB_PUSH(arena, &waiting, expr);
    for (bool is_whole = true; waiting.count; is_whole = false) {
        const sb_expression *t = &exprs->graph.list.at[waiting.at[--waiting.count]];
        if (t->code == SB_OP_CURVE && spelling->keeps_curves) {
            spelling->arguments_differ |= spelling->argument != SB_NONE && spelling->argument != t->operands[0];
            spelling->argument = t->operands[0];
            SB_PUSH(arena, &formula, (sb_op){SB_OP_CURVE, t->index});
            SB_PUSH(arena, &formula, (sb_op){SB_OP_TIME});
        } else if (is_a_choice(t->code)) {
            SB_PUSH(arena, &waiting, choose(t, is_whole, spelling));
        } else {
            SB_PUSH(arena, &formula, (sb_op){(sb_opcode)t->code, t->index, t->code == SB_OP_NUMBER ? t->number : 0});
            for (uint32_t i = 0; i < sb_op_operands((sb_opcode)t->code); i++)
                SB_PUSH(arena, &waiting, t->operands[i]);
        }
    }
    for (sb_op *low = formula.at, *high = &SB_LAST(formula); low < high; low++, high--) {
        sb_op swapped = *low;
        *low = *high;
        *high = swapped;
    }
    return formula;
}
