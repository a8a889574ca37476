#include "runtime/formula.h"

#include "base/geometry.h"
#include "base/hash.h"

uint32_t sb_op_operands(sb_opcode code) {
    static const uint8_t counts[] = {
#define X(name, operands) operands,
        SB_OPS(X)
#undef X
    };
    return counts[code];
}

int32_t sb_member_index(double index) {
    return (int32_t)sb_clamp(rint(index), INT32_MIN, INT32_MAX);
}

// OpenBVE takes anything within rounding of a pole for the pole.
static double tangent(double x) {
    double turns = x / SB_PI;
    return fabs(turns - floor(turns) - 0.5) <= floor(fabs(x)) * 1.38462643383279e-16 ? 0 : tan(x);
}

static inline double apply_unary(sb_opcode code, double a) {
    switch (code) {
    case SB_OP_NEGATE: return -a;
    case SB_OP_ABS: return fabs(a);
    case SB_OP_SIGN: return (a > 0) - (a < 0);
    case SB_OP_FLOOR: return floor(a);
    case SB_OP_CEILING: return ceil(a);
    case SB_OP_ROUND: return rint(a);
    case SB_OP_EXP: return exp(a);
    case SB_OP_LOG: return a <= 0 ? 0 : log(a);
    case SB_OP_SQRT: return a <= 0 ? 0 : sqrt(a);
    case SB_OP_SIN: return sin(a);
    case SB_OP_COS: return cos(a);
    case SB_OP_TAN: return tangent(a);
    case SB_OP_ARCTAN: return atan(a);
    default: return a == 0;
    }
}

static inline double apply_binary(sb_opcode code, double a, double b) {
    switch (code) {
    case SB_OP_ADD: return a + b;
    case SB_OP_SUBTRACT: return a - b;
    case SB_OP_MULTIPLY: return a * b;
    case SB_OP_DIVIDE: return b == 0 ? 0 : a / b;
    case SB_OP_QUOTIENT: return b == 0 ? 0 : floor(a / b);
    case SB_OP_MOD: return b == 0 ? 0 : a - b * floor(a / b);
    case SB_OP_POWER: return b < 0 ? 0 : pow(a, b);
    case SB_OP_MIN: return SB_MIN(a, b);
    case SB_OP_MAX: return SB_MAX(a, b);
    case SB_OP_EQUAL: return a == b;
    case SB_OP_UNEQUAL: return a != b;
    case SB_OP_LESS: return a < b;
    case SB_OP_GREATER: return a > b;
    case SB_OP_LESS_EQUAL: return a <= b;
    case SB_OP_GREATER_EQUAL: return a >= b;
    case SB_OP_AND: return a != 0 && b != 0;
    case SB_OP_OR: return a != 0 || b != 0;
    default: return (a != 0) != (b != 0);
    }
}

double sb_op_apply(sb_opcode code, const double *operands) {
    assert(sb_op_is_pure(code));
    switch (sb_op_operands(code)) {
    case 1: return apply_unary(code, operands[0]);
    case 2: return apply_binary(code, operands[0], operands[1]);
    default: return operands[0] != 0 ? operands[1] : operands[2];
    }
}

double sb_curve_at(const sb_curve *curve, double x) {
    if (curve->period > 0)
        x -= curve->period * floor(x / curve->period);
    const sb_key *from = curve->keys.at, *last = &SB_LAST(curve->keys);
    if (!(x >= from->x))
        return from->y;
    for (uint32_t count = curve->keys.count; count > 1; count -= count / 2)
        from += from[count / 2].x <= x ? count / 2 : 0;
    if (from == last || from->interpolation == SB_STEP)
        return from->y;

    const sb_key *to = from + 1;
    double span = to->x - from->x, s = (x - from->x) / span, rise = to->y - from->y;
    if (from->interpolation == SB_LINEAR)
        return from->y + rise * s;
    return from->y + rise * s * s * (3 - 2 * s) + span * s * (1 - s) * ((1 - s) * from->slope_out - s * to->slope_in);
}

static double random_share(const sb_op *op, const sb_scope *scope) {
    uint64_t site = scope->seed ^ (uint64_t)op->index << 32;
    return sb_random_unit(op->code == SB_OP_RANDOM && scope->random ? scope->random : &site);
}

// The top of the stack stays in a register. The validator has shown that the rest neither underflows nor overflows,
// which the analyser cannot know.
// NOLINTBEGIN(clang-analyzer-core.*)
double sb_formula_eval(const sb_formula *formula, const sb_scope *scope) {
    double stack[SB_FORMULA_STACK], *below = stack, top = 0;
#define PUSH(name, value)                                                                                              \
    case SB_OP_##name:                                                                                                 \
        *below++ = top;                                                                                                \
        top = (value);                                                                                                 \
        break
#define BINARY(name)                                                                                                   \
    case SB_OP_##name: top = apply_binary(SB_OP_##name, *--below, top); break

    for (const sb_op *op = formula->at, *end = op + formula->count; op < end; op++) {
        switch (op->code) {
            PUSH(NUMBER, op->number);
            PUSH(SIGNAL, scope->signals[op->index]);
            PUSH(TIME, scope->time_s);
            PUSH(ELAPSED, scope->elapsed_s);
            PUSH(VALUE, scope->value);
            PUSH(DELTA, scope->delta_s);
            PUSH(STATE, scope->state);
            PUSH(UPDATES, scope->updates);
            BINARY(ADD);
            BINARY(SUBTRACT);
            BINARY(MULTIPLY);
            BINARY(DIVIDE);
        case SB_OP_MEMBER:
            top = scope->member ? scope->member(scope->owner, op->index, top) : scope->signals[op->index];
            break;
        case SB_OP_CURVE: top = sb_curve_at(&scope->curves[op->index], top); break;
        case SB_OP_RANDOM:
        case SB_OP_RANDOM_ONCE:
            below--;
            top = *below + (top - *below) * random_share(op, scope);
            break;
        case SB_OP_IF:
            below -= 2;
            top = below[0] != 0 ? below[1] : top;
            break;
        default:
            top = sb_op_operands(op->code) == 1 ? apply_unary(op->code, top) : apply_binary(op->code, *--below, top);
        }
    }
    return isfinite(top) ? top : 0;
#undef PUSH
#undef BINARY
}
// NOLINTEND(clang-analyzer-core.*)
