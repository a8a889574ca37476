#include "formats/openbve/animated/refit.h"

#include <stdlib.h>

#define LONG_OPERATIONS 400U // more than a person would edit
#define WANTED_SAMPLES 2048U
#define MOST_SAMPLES 32768U // from halving
#define MOST_HALVINGS 16
#define JUST_BEFORE 1e-9 // a share of a span

// An expression as a function of the one argument that all its curves have.
typedef struct function {
    const sb_expr_builder *exprs;
    sb_arena *scratch;
    bool is_angle;
    uint32_t argument;
    double period;
    SB_ARRAY(double) corners; // where its curves have keys
    sb_indices steps;         // the expressions to work out, each after its operands
    double *values;           // by expression
} function;

static bool add_curve(function *f, const sb_expression *expr) {
    const sb_curve *curve = &f->exprs->asset.curves.at[expr->index];
    if (f->corners.count && (f->argument != expr->operands[0] || f->period != curve->period))
        return false;
    f->argument = expr->operands[0];
    f->period = curve->period;
    SB_EACH (const sb_key, key, curve->keys)
        SB_PUSH(f->scratch, &f->corners, key->x);
    return true;
}

// Returns false if the expression reads anything but curves of one argument.
static bool collect(function *f, uint32_t root) {
    bool *seen = SB_NEW(f->scratch, bool, (size_t)root + 1);
    SB_PUSH(f->scratch, &f->steps, root);
    for (uint32_t i = 0; i < f->steps.count; i++) {
        const sb_expression *expr = &f->exprs->graph.list.at[f->steps.at[i]];
        if (expr->code == SB_OP_NUMBER || (expr->code == SB_OP_CURVE && add_curve(f, expr)))
            continue;
        if (expr->code >= SB_OP_COUNT || expr->code == SB_OP_CURVE || !sb_op_is_pure((sb_opcode)expr->code))
            return false;
        for (uint32_t k = 0; k < sb_op_operands((sb_opcode)expr->code); k++) {
            if (!seen[expr->operands[k]])
                SB_PUSH(f->scratch, &f->steps, expr->operands[k]);
            seen[expr->operands[k]] = true;
        }
    }
    if (!f->corners.count)
        return false;
    qsort(f->steps.at, f->steps.count, sizeof *f->steps.at, sb_compare_indices);
    qsort(f->corners.at, f->corners.count, sizeof *f->corners.at, sb_compare_doubles);
    f->values = SB_NEW(f->scratch, double, (size_t)root + 1);
    return true;
}

static double value_at(const function *f, double x) {
    SB_EACH (const uint32_t, step, f->steps) {
        const sb_expression *expr = &f->exprs->graph.list.at[*step];
        const double operands[] = {f->values[expr->operands[0]], f->values[expr->operands[1]],
                                   f->values[expr->operands[2]]};
        f->values[*step] = expr->code == SB_OP_NUMBER  ? expr->number
                           : expr->code == SB_OP_CURVE ? sb_curve_at(&f->exprs->asset.curves.at[expr->index], x)
                                                       : sb_op_apply((sb_opcode)expr->code, operands);
    }
    return f->values[SB_LAST(f->steps)];
}

// The value at `x`; of an angle, in the turn that is nearest to the curve's end.
static double next_value(const function *f, const sb_curve *curve, double x) {
    double y = value_at(f, x), last = curve->keys.count ? SB_LAST(curve->keys).y : y;
    return f->is_angle ? last + remainder(y - last, 2 * SB_PI) : y;
}

// Adds a key at `x` with the value at `read_at`. Spans are halved while they miss their middle, which also pins down
// where Euler angles jump to another spelling of the same turn.
static void extend(const function *f, sb_curve *curve, double x, double read_at, int halvings) {
    const sb_key last = SB_LAST(curve->keys);
    double middle = (last.x + x) / 2, y = next_value(f, curve, read_at);
    if (halvings && curve->keys.count < MOST_SAMPLES &&
        fabs(next_value(f, curve, middle) - (last.y + y) / 2) > f->exprs->tolerance) {
        extend(f, curve, middle, middle, halvings - 1);
        extend(f, curve, x, read_at, halvings - 1);
        return;
    }
    SB_PUSH(f->exprs->arena, &curve->keys, (sb_key){.x = x, .y = y, .interpolation = SB_LINEAR});
}

// Of two keys at one place, the first is kept only if there is a step between them.
static void add_corner(const function *f, sb_curve *curve, double x) {
    double y = next_value(f, curve, x);
    curve->keys.count -= curve->keys.count && fabs(y - SB_LAST(curve->keys).y) < f->exprs->tolerance;
    SB_PUSH(f->exprs->arena, &curve->keys, (sb_key){.x = x, .y = y, .interpolation = SB_LINEAR});
}

static sb_curve sample(const function *f) {
    sb_curve curve = {.period = f->period};
    double whole = SB_LAST(f->corners) - f->corners.at[0];
    add_corner(f, &curve, f->corners.at[0]);
    for (const double *from = f->corners.at; from < &SB_LAST(f->corners); from++) {
        double width = from[1] - from[0];
        if (!(width > 0))
            continue;
        uint32_t count = (uint32_t)sb_clamp(ceil(width / whole * WANTED_SAMPLES), 1, WANTED_SAMPLES);
        for (uint32_t i = 1; i <= count; i++) {
            double x = i < count ? from[0] + width * i / count : from[1];
            extend(f, &curve, x, fmin(x, from[1] - width * JUST_BEFORE), MOST_HALVINGS);
        }
        if (f->period <= 0 || from[1] < f->period)
            add_corner(f, &curve, from[1]);
    }
    return curve;
}

static uint32_t refit(sb_expr_builder *exprs, uint32_t expr, bool is_angle) {
    uint32_t size = exprs->graph.list.at[expr].size, fitted = expr;
    if (size <= LONG_OPERATIONS || exprs->graph.list.at[expr].code == SB_OP_CURVE || !exprs->asset.curves.count)
        return expr;
    function f = {.exprs = exprs, .is_angle = is_angle, .scratch = sb_arena_child(exprs->arena)};
    if (collect(&f, expr)) {
        sb_curve curve = sample(&f);
        fitted = sb_expr_curve(exprs, &curve, f.argument);
    }
    sb_arena_free(f.scratch);
    return exprs->graph.list.at[fitted].size < size ? fitted : expr;
}

// A damper would notice the whole turns that are added to an angle to keep it from jumping.
void sb_rig_refit(sb_expr_builder *exprs, sb_rig *rig) {
    for (size_t i = 0; i < rig->move_count; i++)
        rig->moves[i].expr = refit(exprs, rig->moves[i].expr, false);
    for (size_t i = 0; i < rig->turn_count; i++)
        rig->turns[i].expr = refit(exprs, rig->turns[i].expr, rig->turns[i].damper.frequency_rad_s == 0);
}
