// The formula is evaluated with `value` and `delta` left as symbols. Each subexpression is then a polynomial in those
// two, perhaps clamped or wrapped; or a comparison of `value` with a number; or something that cannot be described.
// NaN stands for a number that depends on the inputs.
#include "analysis/recurrence.h"

#define MAX_DEPTH 64U // a formula that needs a deeper stack is left undescribed

typedef enum form_kind { UNDESCRIBED, POLYNOMIAL, VALUE_BELOW, VALUE_ABOVE } form_kind;

// constant + per_value * value + per_delta * delta + per_product * value * delta. A comparison is with `constant`.
typedef struct form {
    form_kind kind;
    bool inexact; // it holds only for short steps, or only between its limits
    double constant, per_value, per_delta, per_product;
    double low, high; // of the clamp; infinite where there is none
    double modulus;
} form;

static const form undescribed = {.kind = UNDESCRIBED};

static form number(double value) {
    return (form){.kind = POLYNOMIAL, .constant = value, .low = -INFINITY, .high = INFINITY};
}

static bool has_value(const form *f) {
    return f->per_value != 0 || f->per_product != 0;
}

static bool has_delta(const form *f) {
    return f->per_delta != 0 || f->per_product != 0;
}

static bool is_clamped(const form *f) {
    return f->low != -INFINITY || f->high != INFINITY;
}

// Whether the form is a polynomial that is neither clamped nor wrapped.
static bool is_plain(const form *f) {
    return f->kind == POLYNOMIAL && !is_clamped(f) && f->modulus == 0;
}

static bool is_number(const form *f) {
    return is_plain(f) && !has_value(f) && !has_delta(f);
}

static bool is_value(const form *f) {
    return is_plain(f) && f->per_value == 1 && f->constant == 0 && !has_delta(f);
}

// ---- Arithmetic

// A coefficient of 0 stays 0, even when the factor is unknown.
static double times(double a, double b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static double over(double a, double b) {
    return a == 0 || b == 0 ? 0 : a / b;
}

static form scaled(form f, double (*by)(double, double), double factor) {
    f.constant = by(f.constant, factor);
    f.per_value = by(f.per_value, factor);
    f.per_delta = by(f.per_delta, factor);
    f.per_product = by(f.per_product, factor);
    return is_plain(&f) ? f : undescribed;
}

static form sum(form a, form b) {
    a.constant += b.constant;
    a.per_value += b.per_value;
    a.per_delta += b.per_delta;
    a.per_product += b.per_product;
    a.inexact |= b.inexact;
    return is_plain(&a) && is_plain(&b) ? a : undescribed;
}

// A clamped form may be multiplied by a truth value, which resets it or leaves it alone.
static form product_with_number(form f, double factor) {
    if (factor == 0)
        return number(0);
    return !is_plain(&f) && (factor == 1 || isnan(factor)) ? f : scaled(f, times, factor);
}

static form product(form a, form b) {
    if (is_number(&a) || is_number(&b))
        return is_number(&b) ? product_with_number(a, b.constant) : product_with_number(b, a.constant);
    const form *v = has_value(&a) ? &a : &b, *d = v == &a ? &b : &a;
    if (!is_plain(v) || !is_plain(d) || has_delta(v) || has_value(d))
        return undescribed;
    form result = number(times(v->constant, d->constant));
    result.per_value = times(v->per_value, d->constant);
    result.per_delta = times(v->constant, d->per_delta);
    result.per_product = times(v->per_value, d->per_delta);
    return result;
}

// Authors also wrap the step itself, as in `value + mod[speed * delta, 2.7] / 2.7 * 2 * pi`. A short step is unchanged.
static form wrapped(form f, double modulus) {
    if (modulus == 0 || !is_plain(&f) || (!has_value(&f) && f.constant != 0))
        return modulus == 0 ? number(0) : undescribed;
    f.modulus = has_value(&f) ? modulus : 0;
    f.inexact |= !has_value(&f);
    return f;
}

static double limited(sb_opcode code, double end, double limit) {
    if (end == (code == SB_OP_MIN ? -INFINITY : INFINITY))
        return end;
    return isnan(end) || isnan(limit) ? NAN : sb_op_apply(code, (const double[]){end, limit, 0});
}

static form clamped(form f, sb_opcode code, double limit) {
    f.inexact |= !is_plain(&f);
    f.low = limited(code, f.low, limit);
    f.high = limited(code, f.high, limit);
    return f.kind == POLYNOMIAL && f.modulus == 0 ? f : undescribed;
}

// ---- Choices

static form comparison(const form *smaller, const form *larger) {
    if (is_value(smaller) && is_number(larger))
        return (form){.kind = VALUE_BELOW, .constant = larger->constant};
    if (is_value(larger) && is_number(smaller))
        return (form){.kind = VALUE_ABOVE, .constant = smaller->constant};
    return undescribed;
}

// `if[value < 1, value + step, 1]` is a clamp, and `if[value < 1, value + step, 0]` a wrap.
static form choice_by_value(double threshold, form below, form above) {
    bool rises = is_number(&above) || is_value(&above);
    form moving = rises ? below : above, stop = rises ? above : below;
    if (!is_plain(&moving) || !has_value(&moving) || !(is_number(&stop) || is_value(&stop)))
        return undescribed;
    double end = is_value(&stop) ? threshold : stop.constant;
    moving.inexact = true;
    if (rises ? end < threshold : end > threshold)
        return wrapped(moving, threshold - end);
    return clamped(moving, rises ? SB_OP_MIN : SB_OP_MAX, end);
}

static double either(double a, double b) {
    return a == b ? a : NAN;
}

// What two branches have in common when the inputs choose between them. One that only resets the value is ignored.
static form choice_by_inputs(form a, form b) {
    if (a.kind != POLYNOMIAL || b.kind != POLYNOMIAL)
        return undescribed;
    form common = has_value(&a) ? a : b;
    if (has_value(&a) == has_value(&b))
        common = (form){
            .kind = POLYNOMIAL,
            .constant = either(a.constant, b.constant),
            .per_value = either(a.per_value, b.per_value),
            .per_delta = either(a.per_delta, b.per_delta),
            .per_product = either(a.per_product, b.per_product),
            .low = either(a.low, b.low),
            .high = either(a.high, b.high),
            .modulus = either(a.modulus, b.modulus),
        };
    common.inexact = true;
    return common;
}

static form choice(const form *condition, form then, form otherwise) {
    if (condition->kind == VALUE_BELOW)
        return choice_by_value(condition->constant, then, otherwise);
    if (condition->kind == VALUE_ABOVE)
        return choice_by_value(condition->constant, otherwise, then);
    if (!is_number(condition))
        return undescribed;
    if (isnan(condition->constant))
        return choice_by_inputs(then, otherwise);
    return condition->constant != 0 ? then : otherwise;
}

// ---- The formula

static form symbolic_operation(sb_opcode code, const form *a, const form *b) {
    switch (code) {
    case SB_OP_ADD: return sum(*a, *b);
    case SB_OP_SUBTRACT: return sum(*a, scaled(*b, times, -1));
    case SB_OP_NEGATE: return scaled(*a, times, -1);
    case SB_OP_MULTIPLY: return product(*a, *b);
    case SB_OP_DIVIDE: return is_number(b) ? scaled(*a, over, b->constant) : undescribed;
    case SB_OP_MOD: return is_number(b) ? wrapped(*a, b->constant) : undescribed;
    case SB_OP_MIN:
    case SB_OP_MAX:
        if (is_number(a))
            return clamped(*b, code, a->constant);
        return is_number(b) ? clamped(*a, code, b->constant) : undescribed;
    case SB_OP_LESS:
    case SB_OP_LESS_EQUAL: return comparison(a, b);
    case SB_OP_GREATER:
    case SB_OP_GREATER_EQUAL: return comparison(b, a);
    default: return undescribed;
    }
}

// The value of an operation on numbers, or NaN if the inputs decide it. `scope` may be NULL.
static double numeric_operation(const sb_op *op, const form *operands, const sb_scope *scope) {
    sb_op ops[4];
    uint32_t count = sb_op_operands(op->code);
    for (uint32_t i = 0; i < count; i++) {
        if (isnan(operands[i].constant))
            return NAN;
        ops[i] = (sb_op){.code = SB_OP_NUMBER, .number = operands[i].constant};
    }
    ops[count] = *op;
    if (!scope && !sb_op_is_pure(op->code) && op->code != SB_OP_NUMBER)
        return NAN;
    return sb_formula_compute(&(sb_formula){.at = ops, .count = count + 1}, scope ? scope : &(sb_scope){0});
}

static form apply(const sb_op *op, const form *operands, const sb_scope *scope) {
    if (op->code == SB_OP_VALUE || op->code == SB_OP_DELTA) {
        form symbol = number(0);
        *(op->code == SB_OP_VALUE ? &symbol.per_value : &symbol.per_delta) = 1;
        return symbol;
    }
    if (op->code == SB_OP_RANDOM || op->code == SB_OP_STATE)
        return undescribed;
    if (op->code == SB_OP_IF)
        return choice(&operands[0], operands[1], operands[2]);
    uint32_t count = sb_op_operands(op->code);
    for (uint32_t i = 0; i < count; i++)
        if (!is_number(&operands[i]))
            return symbolic_operation(op->code, &operands[0], &operands[count - 1]);
    return number(numeric_operation(op, operands, scope));
}

static form evaluate(const sb_formula *formula, const sb_scope *scope) {
    form stack[MAX_DEPTH];
    uint32_t top = 0;
    bool recurs = false;
    SB_EACH (const sb_op, op, *formula) {
        top -= sb_op_operands(op->code);
        if (top >= MAX_DEPTH)
            return undescribed;
        stack[top] = apply(op, &stack[top], scope);
        top++;
        recurs |= op->code == SB_OP_VALUE;
    }
    return recurs ? stack[0] : undescribed;
}

// A sum approaches the end of its clamp that it is heading for, and accumulates if there is none.
static sb_recurrence describe_sum(const form *f) {
    double gain = f->constant + f->per_delta;
    bool falls = gain < 0 || (isnan(gain) && f->high == INFINITY);
    double end = falls ? f->low : f->high;
    bool approaches = gain != 0 && !isinf(end);
    return (sb_recurrence){
        .kind = approaches ? SB_RECURRENCE_APPROACH : SB_RECURRENCE_ACCUMULATOR,
        .per_second = f->per_delta,
        .per_update = f->constant,
        .target = approaches ? end : 0,
        .modulus = f->modulus,
        .exact = !f->inexact && approaches == is_clamped(f),
    };
}

// `value + (target - value) * rate * delta`, or the same with a fixed share for each update.
static sb_recurrence describe_decay(const form *f) {
    sb_recurrence decay = {.kind = SB_RECURRENCE_APPROACH, .exponential = true};
    if (f->per_value == 1 && f->constant == 0 && !(f->per_product > 0)) {
        decay.per_second = -f->per_product;
        decay.target = f->per_delta / decay.per_second;
    } else if (f->per_value > 0 && f->per_value < 1 && !has_delta(f)) {
        decay.per_update = -log(f->per_value);
        decay.target = f->constant / (1 - f->per_value);
    } else {
        return (sb_recurrence){0};
    }
    decay.target = decay.target < f->low ? f->low : decay.target > f->high ? f->high : decay.target;
    return decay;
}

static sb_recurrence describe(const form *f) {
    if (is_number(f))
        return (sb_recurrence){.kind = SB_RECURRENCE_APPROACH, .target = sb_finite_or_zero(f->constant)};
    if (f->kind == POLYNOMIAL && f->per_value == 1 && f->per_product == 0)
        return describe_sum(f);
    return f->kind == POLYNOMIAL && f->modulus == 0 ? describe_decay(f) : (sb_recurrence){0};
}

sb_recurrence sb_recurrence_of(const sb_formula *formula) {
    form whole = evaluate(formula, NULL);
    sb_recurrence found = describe(&whole);
    return found.per_second != 0 || found.per_update != 0 ? found : (sb_recurrence){0};
}

sb_recurrence sb_recurrence_at(const sb_formula *formula, const sb_scope *scope) {
    form whole = evaluate(formula, scope);
    sb_recurrence found = describe(&whole);
    return isfinite(found.per_second + found.per_update + found.target + found.modulus) ? found : (sb_recurrence){0};
}

double sb_approach_duration(const sb_recurrence *approach, double from, double update_hz) {
    double rate = sb_recurrence_rate(approach, update_hz);
    if (rate == 0 || from == approach->target)
        return 0;
    return approach->exponential ? log(1000) / rate : fmax((approach->target - from) / rate, 0);
}
