#include "formats/openbve/animated/terms.h"

#include "analysis/key_reduction.h"

sb_terms sb_terms_begin(sb_arena *arena, double tolerance) {
    sb_terms terms = {
        .arena = arena, .graph = sb_expressions_new(arena), .variables.arena = arena, .tolerance = tolerance};
    sb_term_number(&terms, 0); // so that an unused operand names a term
    return terms;
}

static uint32_t intern(sb_terms *terms, sb_expression term) {
    term.number = sb_finite_or_zero(term.number);
    return sb_expression_intern(&terms->graph, term);
}

uint32_t sb_term_number(sb_terms *terms, double number) {
    return intern(terms, (sb_expression){.code = SB_OP_NUMBER, .size = 1, .number = number});
}

uint32_t sb_term_variable(sb_terms *terms, const char *name, uint32_t index) {
    uint32_t *signal = sb_map_slot(&terms->variables, sb_str_of(name));
    if (*signal == SB_NONE)
        *signal = SB_PUSH(terms->arena, &terms->asset.signals, (sb_signal){.name = name, .family = SB_NONE});
    return sb_term_make(terms, index == SB_NONE ? SB_OP_SIGNAL : SB_OP_MEMBER, *signal, index, 0, 0);
}

// ---- Folding

static uint32_t truth_of(sb_terms *terms, uint32_t term) {
    return sb_term_with(terms, term, SB_OP_UNEQUAL, 0);
}

// A term that has one number while `condition` holds and another while not. A plain number has no condition.
typedef struct two_way {
    uint32_t condition;
    double numbers[2]; // if not, and if so
} two_way;

static bool as_two_way(const sb_terms *terms, uint32_t term, two_way *way) {
    const sb_expression *t = &terms->graph.list.at[term];
    if (t->code == SB_OP_NUMBER)
        *way = (two_way){SB_NONE, {t->number, t->number}};
    else if (t->code == SB_OP_IF && sb_term_is_number(terms, t->operands[1]) &&
             sb_term_is_number(terms, t->operands[2]))
        *way =
            (two_way){t->operands[0], {sb_term_at_rest(terms, t->operands[2]), sb_term_at_rest(terms, t->operands[1])}};
    else if (sb_term_is_truth(terms, term))
        *way = (two_way){term, {0, 1}};
    else
        return false;
    return true;
}

// Whatever is worked out from one switch is a choice between two numbers. So a lamp whose mode is `section > 0` sheds
// the arithmetic for all its other modes.
static uint32_t fold_switch(sb_terms *terms, const sb_expression *term) {
    uint32_t condition = SB_NONE;
    double operands[2][3] = {{0}};
    for (uint32_t i = 0; i < sb_op_operands((sb_opcode)term->code); i++) {
        two_way way;
        if (!as_two_way(terms, term->operands[i], &way) ||
            (way.condition != SB_NONE && condition != SB_NONE && way.condition != condition))
            return SB_NONE;
        condition = SB_MIN(condition, way.condition);
        operands[0][i] = way.numbers[0];
        operands[1][i] = way.numbers[1];
    }
    uint32_t otherwise = sb_term_number(terms, sb_op_apply((sb_opcode)term->code, operands[0]));
    uint32_t then = sb_term_number(terms, sb_op_apply((sb_opcode)term->code, operands[1]));
    if (sb_term_is(terms, then, 1) && sb_term_is(terms, otherwise, 0) && sb_term_is_truth(terms, condition))
        return condition;
    bool is_that_already = term->code == SB_OP_IF && term->operands[0] == condition && term->operands[1] == then &&
                           term->operands[2] == otherwise;
    return is_that_already ? SB_NONE : sb_term_if(terms, condition, then, otherwise);
}

// For an operation whose operands may change places, and where `number` is one of them.
static uint32_t fold_either_way(sb_terms *terms, uint32_t code, uint32_t other, double number) {
    if ((code == SB_OP_ADD && number == 0) || (code == SB_OP_MULTIPLY && number == 1))
        return other;
    if (code == SB_OP_MULTIPLY && number == -1)
        return sb_term_unary(terms, SB_OP_NEGATE, other);
    if ((code == SB_OP_MULTIPLY || code == SB_OP_AND) && number == 0)
        return sb_term_number(terms, 0);
    if (code == SB_OP_OR && number != 0)
        return sb_term_number(terms, 1);
    return code == SB_OP_AND || code == SB_OP_OR ? truth_of(terms, other) : SB_NONE;
}

// A simpler term that means the same, or SB_NONE.
static uint32_t fold(sb_terms *terms, uint32_t code, uint32_t a, uint32_t b, uint32_t c) {
    sb_expression first = terms->graph.list.at[a], second = terms->graph.list.at[b];
    switch (code) {
    case SB_OP_MOD: return first.code == SB_OP_MOD && first.operands[1] == b ? a : SB_NONE;
    case SB_OP_IF:
        if (first.code == SB_OP_NUMBER)
            return first.number != 0 ? b : c;
        return b == c ? b : SB_NONE;
    case SB_OP_NEGATE: return first.code == SB_OP_NEGATE ? first.operands[0] : SB_NONE;
    case SB_OP_NOT: // OpenBVE misreads `!` after another operator, and after itself
        return sb_term_with(terms, a, SB_OP_EQUAL, 0);
    case SB_OP_LESS: // and refuses `cars < x`
        return first.code == SB_OP_SIGNAL && strcmp(terms->asset.signals.at[first.index].name, "cars") == 0
                   ? sb_term_binary(terms, b, SB_OP_GREATER, a)
                   : SB_NONE;
    case SB_OP_SUBTRACT:
        if (second.code == SB_OP_NUMBER && second.number <= 0)
            return sb_term_with(terms, a, SB_OP_ADD, -second.number);
        return sb_term_is(terms, a, 0) ? sb_term_unary(terms, SB_OP_NEGATE, b) : SB_NONE;
    case SB_OP_DIVIDE: return sb_term_is(terms, b, 1) ? a : SB_NONE;
    case SB_OP_ADD:
    case SB_OP_MULTIPLY:
    case SB_OP_AND:
    case SB_OP_OR:
        if (code == SB_OP_ADD && second.code == SB_OP_NEGATE)
            return sb_term_binary(terms, a, SB_OP_SUBTRACT, second.operands[0]);
        if (code == SB_OP_ADD && second.code == SB_OP_NUMBER && second.number < 0)
            return sb_term_with(terms, a, SB_OP_SUBTRACT, -second.number);
        if (code == SB_OP_AND && a == b)
            return truth_of(terms, a);
        if (second.code == SB_OP_NUMBER)
            return fold_either_way(terms, code, a, second.number);
        return first.code == SB_OP_NUMBER ? fold_either_way(terms, code, b, first.number) : SB_NONE;
    default: return SB_NONE;
    }
}

// A curve's operands are its argument and its spelling.
static bool is_a_choice(uint32_t code) {
    return code >= SB_OP_COUNT || code == SB_OP_CURVE;
}

uint32_t sb_term_make(sb_terms *terms, uint32_t code, uint32_t index, uint32_t a, uint32_t b, uint32_t c) {
    uint32_t count = is_a_choice(code) ? 2 : sb_op_operands((sb_opcode)code);
    sb_expression term = {
        .code = code, .index = index, .operands = {count > 0 ? a : 0, count > 1 ? b : 0, count > 2 ? c : 0}, .size = 1};
    double numbers[3] = {0};
    bool all_numbers = true;
    for (uint32_t i = 0; i < count; i++) {
        const sb_expression *operand = &terms->graph.list.at[term.operands[i]];
        numbers[i] = operand->number;
        all_numbers &= operand->code == SB_OP_NUMBER;
        term.size = is_a_choice(code) ? SB_MAX(term.size, operand->size) : term.size + operand->size;
    }
    term.size = SB_MIN(term.size, SB_TERM_MOST_OPERATIONS + 1);
    if (is_a_choice(code) || !sb_op_is_pure((sb_opcode)code)) {
        term.number = is_a_choice(code) ? numbers[1] : 0;
        return intern(terms, term);
    }
    term.number = sb_op_apply((sb_opcode)code, numbers);
    if (all_numbers)
        return sb_term_number(terms, term.number);
    uint32_t simpler = fold_switch(terms, &term);
    if (simpler == SB_NONE)
        simpler = fold(terms, code, term.operands[0], term.operands[1], term.operands[2]);
    return simpler != SB_NONE ? simpler : intern(terms, term);
}

// ---- Curves: the first key's value, plus what each span has added by x

static uint32_t progress(sb_terms *terms, uint32_t x, const sb_key *from, const sb_key *to) {
    uint32_t since = sb_term_with(terms, sb_term_with(terms, x, SB_OP_SUBTRACT, from->x), SB_OP_MAX, 0);
    return sb_term_with(terms, since, SB_OP_MIN, to->x - from->x);
}

static uint32_t span_term(sb_terms *terms, uint32_t x, const sb_key *from, const sb_key *to) {
    double width = to->x - from->x, rise = to->y - from->y;
    if (width <= 0 || from->interpolation == SB_STEP)
        return sb_term_with(terms, sb_term_with(terms, x, SB_OP_GREATER_EQUAL, to->x), SB_OP_MULTIPLY, rise);
    uint32_t t = progress(terms, x, from, to);
    double slope = rise / width;
    if (from->interpolation == SB_LINEAR)
        return sb_term_with(terms, t, SB_OP_MULTIPLY, slope);
    double square = (3 * slope - 2 * from->slope_out - to->slope_in) / width;
    double cube = (from->slope_out + to->slope_in - 2 * slope) / (width * width);
    uint32_t sum = sb_term_with(terms, sb_term_with(terms, t, SB_OP_MULTIPLY, cube), SB_OP_ADD, square);
    sum = sb_term_with(terms, sb_term_binary(terms, sum, SB_OP_MULTIPLY, t), SB_OP_ADD, from->slope_out);
    return sb_term_binary(terms, sum, SB_OP_MULTIPLY, t);
}

uint32_t sb_term_curve(sb_terms *terms, const sb_curve *curve, uint32_t x) {
    if (sb_term_is_number(terms, x))
        return sb_term_number(terms, sb_curve_at(curve, sb_term_at_rest(terms, x)));
    uint32_t within = curve->period > 0 ? sb_term_with(terms, x, SB_OP_MOD, curve->period) : x;
    const sb_key *from = curve->keys.at, *last = &SB_LAST(curve->keys);
    uint32_t sum = sb_term_number(terms, from->y);
    while (from < last && !sb_term_is_too_long(terms, sum)) {
        const sb_key *to = sb_keys_span_end(from, last, terms->tolerance);
        sum = sb_term_binary(terms, sum, SB_OP_ADD, span_term(terms, within, from, to));
        from = to;
    }
    if (sb_term_is_number(terms, sum))
        return sum;
    return sb_term_make(terms, SB_OP_CURVE, SB_PUSH(terms->arena, &terms->asset.curves, *curve), x, sum, 0);
}

// ---- Writing out

static uint32_t choose(const sb_expression *term, bool is_whole, sb_spelling *spelling) {
    if ((term->code == SB_TERM_KEPT && !is_whole) || term->code == SB_TERM_STAND_IN)
        spelling->stand_ins |= 1U << term->index;
    bool first = term->code == SB_TERM_KEPT ? is_whole : term->code == SB_TERM_STATE && term->index == spelling->group;
    return term->operands[first ? 0 : 1];
}

// Post-order backwards is pre-order with the last operand first, which needs no recursion.
sb_formula sb_term_spell(const sb_terms *terms, sb_arena *arena, uint32_t term, sb_spelling *spelling) {
    sb_formula formula = {0};
    sb_indices waiting = {0};
    SB_PUSH(arena, &waiting, term);
    for (bool is_whole = true; waiting.count; is_whole = false) {
        const sb_expression *t = &terms->graph.list.at[waiting.at[--waiting.count]];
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
