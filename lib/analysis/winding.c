#include "analysis/winding.h"

#include "analysis/dependencies.h"
#include "analysis/recurrence.h"
#include "builder/formula_build.h"

static bool can_jump(const sb_formula *formula) {
    static const sb_opcode jumps[] = {SB_OP_MOD, SB_OP_QUOTIENT, SB_OP_FLOOR, SB_OP_CEILING, SB_OP_ROUND,
                                      SB_OP_IF,  SB_OP_CURVE,    SB_OP_TAN,   SB_OP_RANDOM};
    for (size_t i = 0; i < SB_COUNT(jumps); i++)
        if (sb_formula_uses(formula, jumps[i]))
            return true;
    return false;
}

// Whether operand `which` adds to the operation's result in proportion, so that its wraps are the result's.
static bool passes_wraps(sb_opcode code, uint32_t which) {
    switch (code) {
    case SB_OP_ADD:
    case SB_OP_SUBTRACT:
    case SB_OP_MULTIPLY:
    case SB_OP_NEGATE: return true;
    case SB_OP_DIVIDE:
    case SB_OP_MOD: return which == 0;
    case SB_OP_IF: return which > 0;
    default: return false;
    }
}

// The formula with `mod[a, b]` replaced by `a` wherever that wraps the result.
static sb_formula unwrapped(sb_arena *arena, const sb_formula *formula) {
    const uint32_t *starts = sb_formula_starts(arena, formula);
    bool *wraps_result = SB_NEW(arena, bool, formula->count), *dropped = SB_NEW(arena, bool, formula->count);
    wraps_result[formula->count - 1] = true;
    for (uint32_t i = formula->count; i--;) {
        sb_opcode code = formula->at[i].code;
        bool unwraps = wraps_result[i] && code == SB_OP_MOD;
        for (uint32_t which = sb_op_operands(code), end = i; which--; end = starts[end - 1]) {
            wraps_result[end - 1] = wraps_result[i] && passes_wraps(code, which);
            dropped[end - 1] = dropped[i] || (unwraps && which == 1);
        }
        dropped[i] |= unwraps;
    }
    sb_formula out = {0};
    for (uint32_t i = 0; i < formula->count; i++)
        if (!dropped[i])
            SB_PUSH(arena, &out, formula->at[i]);
    return out;
}

sb_winding sb_winding_of(sb_arena *arena, const sb_driver *driver, uint32_t sources) {
    const sb_formula *formula = sb_driver_source(driver);
    sb_winding winding = {.kind = SB_WINDING_UNKNOWN, .formula = *formula};
    bool accumulates = sb_recurrence_of(formula).kind == SB_RECURRENCE_ACCUMULATOR;
    bool may_wrap = can_jump(formula) || (!accumulates && sources & SB_READS_MACHINE);
    if (driver->damper.frequency_rad_s > 0 || !may_wrap) {
        winding.kind = SB_WINDING_CONTINUOUS;
    } else if (accumulates) {
        winding.kind = SB_WINDING_ACCUMULATED;
    } else if (!(sb_formula_sources(formula) & SB_READS_HISTORY)) {
        winding.formula = unwrapped(arena, formula);
        winding.kind = winding.formula.count < formula->count ? SB_WINDING_WRAPPED : SB_WINDING_UNKNOWN;
    }
    return winding;
}

static double turn_by_formula(sb_winding *winding, const sb_instance *instance, const sb_placed_asset *owner) {
    sb_scope scope = sb_instance_scope(instance, owner);
    sb_winding before = *winding;
    winding->time_s = scope.elapsed_s;
    if (winding->kind == SB_WINDING_WRAPPED) {
        winding->unwrapped = sb_formula_eval(&winding->formula, &scope);
        return winding->unwrapped - before.unwrapped;
    }
    sb_recurrence now = sb_recurrence_at(&winding->formula, &scope);
    return now.kind == SB_RECURRENCE_ACCUMULATOR ? now.per_second * (winding->time_s - before.time_s) : 0;
}

double sb_winding_step(sb_winding *winding, const sb_instance *instance, const sb_placed_asset *owner, double value) {
    double before = winding->value;
    winding->value = value;
    if (winding->kind == SB_WINDING_CONTINUOUS)
        return value - before;
    // An angle that wraps comes back to within one turn of 0.
    if (winding->kind == SB_WINDING_UNKNOWN)
        return fmin(fabs(before), fabs(value)) < 2 * SB_PI ? 0 : value - before;
    double turn = turn_by_formula(winding, instance, owner);
    return value == before ? 0 : turn; // a driver may have been paused, or not yet due
}
