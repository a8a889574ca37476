// Subexpressions that many drivers have in common become variables, which one driver each computes first.
#include "bake/passes.h"

#include "analysis/cost.h"
#include "builder/formula_build.h"
#include "scene/roles.h"

enum { DRIVER_COST = 8 }; // the cost of running a driver, beside that of its formula

// What is known of an interned subexpression.
typedef struct candidate {
    sb_formula formula;
    uint32_t cost;
    bool common;     // its value is the same for every driver in a step
    bool finite;     // it is never infinite or NaN, which a driver would turn into 0
    uint32_t uses;   // how often it is evaluated at every step
    uint32_t picked; // the uses that are not inside a larger candidate
    uint32_t signal; // the variable that holds it, or SB_NONE
} candidate;

typedef struct sharer {
    sb_baker *baker;
    sb_asset *asset;
    bool *driven; // by signal
    sb_expressions interned;
    SB_ARRAY(candidate) candidates; // one for each of those
    uint32_t **indices;             // by driver, then by operation: the subexpression that ends there
    sb_indices spare;               // variables left from an earlier baking, in reverse order
    SB_ARRAY(sb_driver) drivers;    // the new ones
    sb_formula rewritten;           // room for one formula at a time
} sharer;

static bool is_shared_signal(const sb_signal *signal) {
    return signal->kind == SB_SIGNAL_VARIABLE && signal->role == SB_ROLE_SUBEXPRESSION;
}

bool sb_driver_is_shared(const sb_asset *asset, const sb_driver *driver) {
    return driver->channel == SB_CHANNEL_SIGNAL && is_shared_signal(&asset->signals.at[driver->signal]);
}

void sb_unshare_subexpressions(sb_asset *asset) {
    uint32_t kept = 0;
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (!sb_driver_is_shared(asset, driver))
            asset->drivers.at[kept++] = *driver;
    }
    asset->drivers.count = kept;
}

static bool runs_always(const sharer *s, const sb_driver *driver) {
    return driver->group == SB_NONE || (s->asset->groups.at[driver->group].refresh_s == 0 &&
                                        (driver->channel == SB_CHANNEL_STATE || !s->baker->freezes[driver->group]));
}

static bool is_common(const sharer *s, const sb_op *op) {
    return sb_op_is_pure(op->code) || op->code == SB_OP_NUMBER || op->code == SB_OP_CURVE || op->code == SB_OP_TIME ||
           op->code == SB_OP_ELAPSED || (op->code == SB_OP_SIGNAL && !s->driven[op->index]);
}

static uint32_t *intern_formula(sharer *s, const sb_driver *driver) {
    sb_arena *scratch = s->baker->scratch;
    const sb_formula *formula = &driver->formula;
    uint32_t depth = sb_formula_depth(formula);
    uint32_t *indices = SB_NEW(scratch, uint32_t, formula->count), *top = SB_NEW(scratch, uint32_t, depth);
    sb_interval *bounds = SB_NEW(scratch, sb_interval, depth);
    for (uint32_t i = 0; i < formula->count; i++) {
        const sb_op *op = &formula->at[i];
        uint32_t count = sb_op_operands(op->code);
        top -= count;
        bounds -= count;
        *bounds = sb_interval_apply(s->asset, op, bounds);
        candidate made = {.cost = sb_op_cost(s->asset, op), .common = is_common(s, op), .signal = SB_NONE};
        made.finite = isfinite(bounds->low) && isfinite(bounds->high);
        sb_expression key = {.code = op->code, .index = op->index, .size = 1, .number = op->number};
        for (uint32_t k = 0; k < count; k++) {
            const candidate *operand = &s->candidates.at[top[k]];
            key.operands[k] = top[k];
            key.size += operand->formula.count;
            made.cost += operand->cost;
            made.common &= operand->common;
        }
        made.formula = sb_formula_part(formula, i + 1 - key.size, i);
        uint32_t index = sb_expression_intern(&s->interned, key);
        if (index == s->candidates.count)
            SB_PUSH(scratch, &s->candidates, made);
        s->candidates.at[index].uses += runs_always(s, driver);
        *top++ = indices[i] = index;
        bounds++;
    }
    return indices;
}

static bool is_worth_sharing(const candidate *e, uint32_t uses) {
    return e->common && e->finite && (uint64_t)uses * (e->cost - 1) > e->cost + DRIVER_COST;
}

// Marks the largest subexpressions that are worth sharing. Read backwards, a formula gives each subexpression before
// its parts.
static void pick(sharer *s, const sb_driver *driver, const uint32_t *indices) {
    for (uint32_t end = driver->formula.count; end;) {
        candidate *e = &s->candidates.at[indices[end - 1]];
        bool worth = is_worth_sharing(e, e->uses);
        e->picked += worth && runs_always(s, driver);
        end -= worth ? e->formula.count : 1;
    }
}

static uint32_t signal_for(sharer *s, candidate *e) {
    sb_arena *arena = s->baker->arena;
    if (e->signal != SB_NONE)
        return e->signal;
    if (s->spare.count) {
        e->signal = s->spare.at[--s->spare.count];
    } else {
        const char *number = sb_sprintf(arena, "%u", s->asset->signals.count);
        sb_signal variable = {.name = sb_role_name(arena, SB_ROLE_SUBEXPRESSION, number),
                              .role = SB_ROLE_SUBEXPRESSION,
                              .kind = SB_SIGNAL_VARIABLE,
                              .family = SB_NONE};
        e->signal = SB_PUSH(arena, &s->asset->signals, variable);
    }
    sb_driver driver = {.node = SB_NONE,
                        .channel = SB_CHANNEL_SIGNAL,
                        .signal = e->signal,
                        .group = SB_NONE,
                        .formula = e->formula,
                        .baked = {.signal = SB_NONE, .curve = SB_NONE}};
    SB_PUSH(arena, &s->drivers, driver);
    return e->signal;
}

static void rewrite(sharer *s, sb_driver *driver, const uint32_t *indices) {
    sb_formula source = driver->formula;
    s->rewritten.count = 0;
    sb_op *end = SB_EXTEND(s->baker->scratch, &s->rewritten, source.count) + source.count, *first = end;
    for (uint32_t left = source.count; left;) {
        candidate *e = &s->candidates.at[indices[left - 1]];
        bool shared = is_worth_sharing(e, e->picked);
        *--first = shared ? (sb_op){.code = SB_OP_SIGNAL, .index = signal_for(s, e)} : source.at[left - 1];
        left -= shared ? e->formula.count : 1;
    }
    if (end - first == source.count)
        return;
    driver->formula = (sb_formula){first, (uint32_t)(end - first)};
    SB_UNSHARE(s->baker->arena, &driver->formula);
    if (!driver->baked.source.count)
        driver->baked.source = source;
}

void sb_share_subexpressions(sb_baker *baker) {
    sb_asset *asset = baker->asset;
    sharer s = {.baker = baker,
                .asset = asset,
                .driven = SB_NEW(baker->scratch, bool, asset->signals.count),
                .interned = sb_expressions_new(baker->scratch),
                .indices = SB_NEW(baker->scratch, uint32_t *, asset->drivers.count)};
    for (uint32_t i = asset->signals.count; i--;) {
        if (is_shared_signal(&asset->signals.at[i]))
            SB_PUSH(baker->scratch, &s.spare, i);
    }
    SB_EACH (const sb_driver, driver, asset->drivers) {
        if (driver->channel == SB_CHANNEL_SIGNAL)
            s.driven[driver->signal] = true;
    }
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        s.indices[d] = intern_formula(&s, &asset->drivers.at[d]);
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        pick(&s, &asset->drivers.at[d], s.indices[d]);
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        rewrite(&s, &asset->drivers.at[d], s.indices[d]);

    if (!s.drivers.count)
        return;
    SB_EACH (const sb_driver, driver, asset->drivers)
        SB_PUSH(baker->arena, &s.drivers, *driver);
    asset->drivers.at = s.drivers.at;
    asset->drivers.count = s.drivers.count;
    asset->drivers.capacity = s.drivers.capacity;
}
