#include "analysis/periodicity.h"

#include "analysis/expressions.h"

// Authors write 1/60 to fifteen digits, so numbers this close, as a share of their size, are taken to be the same.
#define SAME 1e-13
// Two periods count as having a common multiple only if it is within this many of the longer. With more, any pair would
// match by chance.
#define MOST_REPEATS 10000

typedef struct subexpression {
    sb_periodicity periodicity;
    bool constant;
    double number; // its value, if it is constant
} subexpression;

// The only candidates are the denominators of the ratio's continued fraction.
double sb_least_multiple(double ratio, double slack, double most) {
    double before = 0, n = 1, rest = ratio - floor(ratio);
    while (n <= most) {
        double whole = round(n * ratio);
        if (whole != 0 && fabs(n * ratio - whole) <= slack)
            return n;
        if (!(rest > 0))
            break;
        double times = floor(1 / rest), next = times * n + before;
        rest = 1 / rest - times;
        before = n;
        n = next;
    }
    return 0;
}

static double common_period(double a, double b) {
    double shorter = fmin(a, b), longer = fmax(a, b);
    if (shorter == 0 || isinf(longer))
        return longer;
    double ratio = longer / shorter, n = sb_least_multiple(ratio, ratio * SAME * MOST_REPEATS, MOST_REPEATS);
    return n > 0 && fabs(n * ratio - round(n * ratio)) <= n * ratio * SAME ? n * longer : INFINITY;
}

static double add_rates(double a, double b) {
    return fabs(a + b) <= fabs(a) * SAME ? 0 : a + b;
}

// The period of an operation in its first operand; 0 if it has none.
static double cycle_of(const sb_asset *asset, const sb_op *op, const subexpression *operands) {
    switch (op->code) {
    case SB_OP_FLOOR:
    case SB_OP_CEILING:
    case SB_OP_ROUND: return 1;
    case SB_OP_MOD:
    case SB_OP_QUOTIENT: return operands[1].constant ? fabs(operands[1].number) : 0;
    case SB_OP_SIN:
    case SB_OP_COS: return 2 * SB_PI;
    case SB_OP_TAN: return SB_PI;
    case SB_OP_CURVE: return asset->curves.at[op->index].period;
    default: return 0;
    }
}

// The rate of an operation with an operand that grows; NaN if it has no steady one.
static double rate_of(const sb_op *op, const subexpression *operands) {
    const subexpression *a = &operands[0], *b = &operands[sb_op_operands(op->code) > 1];
    double first = a->periodicity.rate, second = b->periodicity.rate;
    bool same_rate = add_rates(first, -second) == 0;
    switch (op->code) {
    case SB_OP_ADD: return add_rates(first, second);
    case SB_OP_SUBTRACT: return add_rates(first, -second);
    case SB_OP_NEGATE: return -first;
    case SB_OP_MULTIPLY: return b->constant ? first * b->number : a->constant ? a->number * second : NAN;
    case SB_OP_DIVIDE:
    case SB_OP_QUOTIENT: return b->constant ? first / b->number : NAN;
    case SB_OP_FLOOR:
    case SB_OP_CEILING:
    case SB_OP_ROUND: return first;
    case SB_OP_MIN:
    case SB_OP_MAX: return same_rate ? first : NAN;
    case SB_OP_IF: return first == 0 && add_rates(second, -operands[2].periodicity.rate) == 0 ? second : NAN;
    default: return op->code >= SB_OP_EQUAL && op->code <= SB_OP_GREATER_EQUAL && same_rate ? 0 : NAN;
    }
}

static subexpression combine(const sb_asset *asset, const sb_op *op, const subexpression *operands) {
    if (op->code == SB_OP_NUMBER)
        return (subexpression){.constant = true, .number = op->number};
    if (op->code == SB_OP_TIME)
        return (subexpression){.periodicity.rate = 1};

    sb_periodicity result = {0};
    bool grows = false;
    for (uint32_t i = 0; i < sb_op_operands(op->code); i++) {
        result.period = common_period(result.period, operands[i].periodicity.period);
        grows |= operands[i].periodicity.rate != 0;
    }
    if (!grows)
        return (subexpression){.periodicity = result};

    result.rate = rate_of(op, operands);
    double cycle = cycle_of(asset, op, operands);
    if (cycle > 0) {
        result.period = common_period(result.period, cycle / fabs(operands[0].periodicity.rate));
        result.rate = isnan(result.rate) ? 0 : result.rate;
    }
    return (subexpression){.periodicity = result};
}

bool sb_periodicity_of(sb_arena *scratch, const sb_function *function, sb_periodicity *periodicity) {
    subexpression *top = SB_NEW(scratch, subexpression, sb_formula_depth(&function->formula));
    SB_EACH (const sb_op, op, function->formula) {
        top -= sb_op_operands(op->code);
        *top = combine(function->asset, op, top);
        if (!isfinite(top++->periodicity.rate))
            return false;
    }
    *periodicity = top[-1].periodicity;
    return true;
}
