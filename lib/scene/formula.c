#include "scene/formula.h"

#include "base/hash.h"
#include "scene/operations.h"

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

double sb_op_apply(sb_opcode code, const double *operands) {
    assert(sb_op_is_pure(code));
    uint32_t count = sb_op_operands(code);
    return sb_operate(code, operands[0], operands[count > 1], operands[count - 1]);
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
    return sb_hermite(from->y, to->y, from->slope_out, to->slope_in, span, s);
}

static double random_share(const sb_op *op, const sb_scope *scope) {
    uint64_t site = scope->seed ^ (uint64_t)op->index << 32;
    return sb_random_unit(op->code == SB_OP_RANDOM && scope->random ? scope->random : &site);
}

// The top of the stack stays in a register. The validator has shown that the rest neither underflows nor overflows,
// which the analyser cannot know.
// NOLINTBEGIN(clang-analyzer-core.*)
double sb_formula_compute(const sb_formula *formula, const sb_scope *scope) {
    double stack[SB_FORMULA_STACK + 1], *below = stack, top = 0;
#define PUSH(name, value)                                                                                              \
    case SB_OP_##name:                                                                                                 \
        *below++ = top;                                                                                                \
        top = (value);                                                                                                 \
        break
#define BINARY(name)                                                                                                   \
    case SB_OP_##name: top = sb_operate(SB_OP_##name, *--below, top, 0); break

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
            BINARY(EQUAL);
            BINARY(LESS);
            BINARY(GREATER);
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
            *below = top;
            below -= sb_op_operands(op->code) - 1;
            top = sb_op_apply(op->code, below);
        }
    }
    return top;
#undef PUSH
#undef BINARY
}
// NOLINTEND(clang-analyzer-core.*)
