#include "analysis/intervals.h"

#include "analysis/expressions.h"

// A number beyond any input, whose cube is still finite.
#define FAR 1e100

#define UNBOUNDED ((sb_interval){-INFINITY, INFINITY, SB_CONTINUITY_BROKEN})
#define ANY ((sb_interval){-FAR, FAR, SB_CONTINUITY_BROKEN})
#define TRUE_OR_FALSE ((sb_interval){0, 1, SB_CONTINUITY_BROKEN})

static bool is_flat(sb_interval a) {
    return a.continuity == SB_CONTINUITY_FLAT;
}

static bool is_unbounded(sb_interval a) {
    return !isfinite(a.low) || !isfinite(a.high);
}

static bool holds_zero(sb_interval a) {
    return a.low <= 0 && a.high >= 0;
}

static sb_interval between(double a, double b, sb_continuity continuity) {
    if (!isfinite(a) || !isfinite(b))
        return UNBOUNDED;
    return a == b ? sb_interval_point(a) : (sb_interval){SB_MIN(a, b), SB_MAX(a, b), continuity};
}

static sb_interval hull(sb_interval a, sb_interval b, sb_continuity continuity) {
    return is_unbounded(a) || is_unbounded(b) ? UNBOUNDED
                                              : between(SB_MIN(a.low, b.low), SB_MAX(a.high, b.high), continuity);
}

static double apply(sb_opcode code, double a, double b) {
    return sb_op_apply(code, (const double[]){a, b, 0});
}

// The result of a monotonic operation.
static sb_interval ends(sb_opcode code, sb_interval a, sb_continuity at_least) {
    return between(apply(code, a.low, 0), apply(code, a.high, 0), SB_MAX(a.continuity, at_least));
}

// The result of an operation that is monotonic in each operand.
static sb_interval corners(sb_opcode code, sb_interval a, sb_interval b, sb_continuity at_least) {
    sb_continuity continuity = SB_MAX(a.continuity, b.continuity);
    continuity = SB_MAX(continuity, at_least);
    sb_interval first = between(apply(code, a.low, b.low), apply(code, a.high, b.low), continuity);
    if (is_flat(b))
        return first;
    return hull(first, between(apply(code, a.low, b.high), apply(code, a.high, b.high), continuity), continuity);
}

static sb_interval multiply(sb_interval a, sb_interval b) {
    return corners(SB_OP_MULTIPLY, a, b, is_flat(a) || is_flat(b) ? SB_CONTINUITY_FLAT : SB_CONTINUITY_CURVED);
}

static sb_interval divide(sb_interval a, sb_interval b) {
    if (is_flat(b))
        return corners(SB_OP_DIVIDE, a, b, SB_CONTINUITY_FLAT);
    return holds_zero(b) ? UNBOUNDED : corners(SB_OP_DIVIDE, a, b, SB_CONTINUITY_CURVED);
}

static sb_interval quotient(sb_interval a, sb_interval b) {
    return ends(SB_OP_FLOOR, divide(a, b), SB_CONTINUITY_BROKEN);
}

static sb_interval modulo(sb_interval a, sb_interval b) {
    if (is_flat(b) && b.low == 0)
        return b;
    sb_interval wraps = quotient(a, b);
    if (is_flat(wraps))
        return corners(SB_OP_SUBTRACT, a, multiply(b, wraps), SB_CONTINUITY_FLAT);
    if (is_unbounded(wraps))
        return UNBOUNDED;
    // Only by a whole number is the remainder exact. Otherwise rounding can carry it just past either end.
    if (is_flat(b) && b.low > 0 && b.low == floor(b.low))
        return between(0, a.low >= 0 ? nextafter(b.low, 0) : b.low, SB_CONTINUITY_BROKEN);
    double rounding = (fmax(-a.low, a.high) + fmax(-b.low, b.high)) * 0x1p-50;
    return between(fmin(b.low, 0) - rounding, fmax(b.high, 0) + rounding, SB_CONTINUITY_BROKEN);
}

static sb_interval power(sb_interval base, sb_interval exponent) {
    if (exponent.high < 0)
        return sb_interval_point(0);
    if (!is_flat(exponent) && (base.low <= 0 || exponent.low < 0))
        return UNBOUNDED;
    sb_interval result = corners(SB_OP_POWER, base, exponent, SB_CONTINUITY_CURVED);
    if (!holds_zero(base))
        return result;
    return hull(result, sb_interval_point(apply(SB_OP_POWER, 0, exponent.low)),
                SB_MAX(base.continuity, SB_CONTINUITY_CURVED));
}

static sb_interval extreme(sb_opcode code, sb_interval a, sb_interval b) {
    if (a.high <= b.low)
        return code == SB_OP_MIN ? a : b;
    if (b.high <= a.low)
        return code == SB_OP_MIN ? b : a;
    return corners(code, a, b, SB_CONTINUITY_BROKEN);
}

static sb_interval absolute(sb_interval a) {
    if (a.low < 0 && a.high > 0)
        return between(0, fmax(-a.low, a.high), SB_CONTINUITY_BROKEN);
    return ends(SB_OP_ABS, a, SB_CONTINUITY_FLAT);
}

// Whether `a` holds `angle` plus some multiple of `period`.
static bool passes(sb_interval a, double angle, double period) {
    return floor((a.high - angle) / period) >= ceil((a.low - angle) / period);
}

static sb_interval wave(sb_opcode code, sb_interval a) {
    double crest = code == SB_OP_SIN ? SB_PI / 2 : 0;
    sb_interval result = ends(code, a, SB_CONTINUITY_CURVED);
    return between(passes(a, crest + SB_PI, 2 * SB_PI) ? -1 : result.low, passes(a, crest, 2 * SB_PI) ? 1 : result.high,
                   SB_MAX(a.continuity, SB_CONTINUITY_CURVED));
}

// Where a pole lies is known only to within rounding.
static sb_interval tangent(sb_interval a) {
    sb_interval widened = {a.low - fabs(a.low) * 0x1p-49, a.high + fabs(a.high) * 0x1p-49};
    return passes(widened, SB_PI / 2, SB_PI) ? UNBOUNDED : ends(SB_OP_TAN, a, SB_CONTINUITY_CURVED);
}

static sb_interval compare(sb_opcode code, sb_interval a, sb_interval b) {
    if (is_unbounded(a) || is_unbounded(b))
        return TRUE_OR_FALSE;
    bool overlap = a.low <= b.high && b.low <= a.high;
    if (overlap && (code == SB_OP_EQUAL || code == SB_OP_UNEQUAL))
        return TRUE_OR_FALSE;
    return between(apply(code, a.low, b.high), apply(code, a.high, b.low), SB_CONTINUITY_BROKEN);
}

static sb_interval truth(sb_interval a) {
    if (is_flat(a))
        return sb_interval_point(a.low != 0);
    return holds_zero(a) ? TRUE_OR_FALSE : sb_interval_point(1);
}

static sb_interval choose(sb_interval condition, sb_interval then, sb_interval otherwise) {
    condition = truth(condition);
    if (is_flat(condition))
        return condition.low != 0 ? then : otherwise;
    return hull(then, otherwise, SB_CONTINUITY_BROKEN);
}

// The operands are finite, and not all flat.
static sb_interval arithmetic(sb_opcode code, sb_interval a, sb_interval b) {
    switch (code) {
    case SB_OP_ADD:
    case SB_OP_SUBTRACT: return corners(code, a, b, SB_CONTINUITY_FLAT);
    case SB_OP_MULTIPLY: return multiply(a, b);
    case SB_OP_NEGATE: return ends(code, a, SB_CONTINUITY_FLAT);
    case SB_OP_DIVIDE: return divide(a, b);
    case SB_OP_QUOTIENT: return quotient(a, b);
    case SB_OP_MOD: return modulo(a, b);
    case SB_OP_POWER: return power(a, b);
    case SB_OP_MIN:
    case SB_OP_MAX: return extreme(code, a, b);
    case SB_OP_ABS: return absolute(a);
    case SB_OP_SIGN:
    case SB_OP_FLOOR:
    case SB_OP_CEILING:
    case SB_OP_ROUND: return ends(code, a, SB_CONTINUITY_BROKEN);
    case SB_OP_EXP:
    case SB_OP_ARCTAN: return ends(code, a, SB_CONTINUITY_CURVED);
    case SB_OP_LOG: return a.low <= 0 && a.high > 0 ? UNBOUNDED : ends(code, a, SB_CONTINUITY_CURVED);
    case SB_OP_SQRT: return ends(code, a, a.low < 0 ? SB_CONTINUITY_BROKEN : SB_CONTINUITY_CURVED);
    case SB_OP_SIN:
    case SB_OP_COS: return wave(code, a);
    case SB_OP_TAN: return tangent(a);
    default: return UNBOUNDED;
    }
}

static sb_interval pure(sb_opcode code, const sb_interval *operands) {
    uint32_t count = sb_op_operands(code);
    sb_interval a = operands[0], b = operands[count > 1], c = operands[count - 1];
    if (is_flat(a) && is_flat(b) && is_flat(c))
        return sb_interval_point(sb_op_apply(code, (const double[]){a.low, b.low, c.low}));
    if (code >= SB_OP_EQUAL && code <= SB_OP_GREATER_EQUAL)
        return compare(code, a, b);
    if (code >= SB_OP_NOT && code <= SB_OP_XOR)
        return corners(code, truth(a), truth(b), SB_CONTINUITY_BROKEN);
    if (code == SB_OP_IF)
        return choose(a, b, c);
    return is_unbounded(a) || is_unbounded(b) ? UNBOUNDED : arithmetic(code, a, b);
}

// How many keys lie at or before `x`.
static uint32_t keys_up_to(const sb_curve *curve, double x) {
    uint32_t low = 0;
    for (uint32_t high = curve->keys.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (curve->keys.at[middle].x <= x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

// The range of a curve over `x`. Every key may be a step or a corner, so it is bounded only between two neighbouring
// keys.
static sb_interval along(const sb_curve *curve, sb_interval x) {
    double first = sb_curve_at(curve, x.low), last = sb_curve_at(curve, x.high);
    if (is_flat(x))
        return sb_interval_point(first);
    double laps = curve->period > 0 ? floor(x.low / curve->period) : 0;
    if (is_unbounded(x) || (curve->period > 0 && floor(x.high / curve->period) != laps))
        return ANY;
    uint32_t passed = keys_up_to(curve, x.low - curve->period * laps);
    if (passed != keys_up_to(curve, x.high - curve->period * laps))
        return ANY;
    if (!passed || passed == curve->keys.count || curve->keys.at[passed - 1].interpolation != SB_CUBIC)
        return between(first, last, x.continuity);

    // A cubic's slope is a quadratic Bézier curve, which stays within its three control points.
    const sb_key *to = &curve->keys.at[passed], *from = to - 1;
    double middle = 3 * (to->y - from->y) / (to->x - from->x) - from->slope_out - to->slope_in;
    double steepest = fmax(fabs(middle), fmax(fabs(from->slope_out), fabs(to->slope_in)));
    double rounding = steepest > 0 ? (fabs(from->y) + steepest * (to->x - from->x)) * 0x1p-48 : 0;
    double overshoot = steepest * (x.high - x.low) / 2 + rounding;
    return between(fmin(first, last) - overshoot, fmax(first, last) + overshoot,
                   SB_MAX(x.continuity, SB_CONTINUITY_CURVED));
}

sb_interval sb_interval_apply(const sb_asset *asset, const sb_op *op, const sb_interval *operands) {
    if (sb_op_is_pure(op->code))
        return pure(op->code, operands);
    switch (op->code) {
    case SB_OP_NUMBER: return sb_interval_point(op->number);
    case SB_OP_CURVE: return along(&asset->curves.at[op->index], operands[0]);
    case SB_OP_RANDOM:
    case SB_OP_RANDOM_ONCE: return hull(operands[0], operands[1], SB_CONTINUITY_BROKEN);
    default: return ANY;
    }
}

// The runtime turns a result that is not finite into 0.
static sb_interval as_result(sb_interval a) {
    return is_flat(a) && is_unbounded(a) ? sb_interval_point(0) : a;
}

sb_interval sb_formula_interval(sb_arena *scratch, const sb_asset *asset, const sb_formula *formula,
                                bool usual_inputs) {
    sb_interval *top = SB_NEW(scratch, sb_interval, sb_formula_depth(formula));
    SB_EACH (const sb_op, op, *formula) {
        top -= sb_op_operands(op->code);
        const sb_signal *signal = op->code == SB_OP_SIGNAL ? &asset->signals.at[op->index] : NULL;
        if (usual_inputs && signal && signal->min < signal->max)
            *top = between(signal->min, signal->max, SB_CONTINUITY_BROKEN);
        else if (op->code == SB_OP_TIME || op->code == SB_OP_ELAPSED || op->code == SB_OP_UPDATES)
            *top = between(0, FAR, SB_CONTINUITY_BROKEN);
        else
            *top = sb_interval_apply(asset, op, top);
        top++;
    }
    return as_result(top[-1]);
}

sb_function sb_function_of(sb_arena *arena, const sb_asset *asset, const sb_formula *formula) {
    sb_function function = {
        .asset = asset, .formula = *formula, .stack = SB_NEW(arena, sb_interval, sb_formula_depth(formula))};
    SB_UNSHARE(arena, &function.formula);
    SB_EACH (sb_op, op, function.formula) {
        if (op->code != SB_OP_NUMBER && !sb_op_operands(op->code))
            *op = (sb_op){.code = SB_OP_TIME};
    }
    return function;
}

double sb_function_at(const sb_function *function, double x) {
    return sb_formula_eval(&function->formula, &(sb_scope){.curves = function->asset->curves.at, .time_s = x});
}

sb_interval sb_function_over(const sb_function *function, double from, double to) {
    sb_interval x = between(from, to, SB_CONTINUITY_STRAIGHT), *top = function->stack;
    SB_EACH (const sb_op, op, function->formula) {
        top -= sb_op_operands(op->code);
        *top = op->code == SB_OP_TIME ? x : sb_interval_apply(function->asset, op, top);
        top++;
    }
    return as_result(top[-1]);
}
