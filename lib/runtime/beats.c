#include "private/beats.h"

#define MOST_BEATS 32U
// Rounding may move a step by this share of the time, and by as many seconds again.
#define ROUNDING 1e-9
// A ramp that crosses a level just once is taken to come round to it again after so many seconds.
#define NEVER_S 1e9

// How a part of a formula depends on time. A ramp is `rate * time + offset`, less some multiple of `wrap`.
typedef struct trend {
    enum { NUMBER, STEADY, RAMP, UNKNOWN } kind;
    double rate, offset, wrap;
} trend;

typedef struct finder {
    sb_arena *arena;
    sb_beats beats;
} finder;

static const trend steady = {STEADY}, unknown = {UNKNOWN};

static trend add_beat(finder *f, double rate, double offset) {
    SB_EACH (const sb_beat, known, f->beats.list)
        if (known->rate == rate && known->offset == offset)
            return steady;
    if (f->beats.list.count == MOST_BEATS || !isnormal(rate) || !(fabs(offset / rate) < NEVER_S))
        return unknown;
    SB_PUSH(f->arena, &f->beats.list, (sb_beat){rate, offset});
    return steady;
}

// The ramp matters only as it passes a multiple of `unit`.
static trend step_at_multiples(finder *f, trend ramp, double unit) {
    return fmod(ramp.wrap, unit) == 0 ? add_beat(f, ramp.rate / unit, ramp.offset / unit) : unknown;
}

static trend step_at_level(finder *f, trend ramp, double level) {
    ramp.offset -= level;
    return step_at_multiples(f, ramp, ramp.wrap != 0 ? ramp.wrap : ramp.rate * NEVER_S);
}

static trend scaled(trend ramp, double factor) {
    return (trend){RAMP, ramp.rate * factor, ramp.offset * factor, ramp.wrap * factor};
}

static trend shifted(trend ramp, double amount) {
    ramp.offset += amount;
    return ramp;
}

static trend look_up(finder *f, trend ramp, const sb_curve *curve) {
    SB_EACH (const sb_key, key, curve->keys)
        if (curve->period > 0 || key->interpolation != SB_STEP || step_at_level(f, ramp, key->x).kind == UNKNOWN)
            return unknown;
    return steady;
}

static trend apply_to_ramp(finder *f, sb_opcode code, trend ramp, double number, bool ramp_is_first) {
    switch (code) {
    case SB_OP_ADD: return shifted(ramp, number);
    case SB_OP_SUBTRACT: return ramp_is_first ? shifted(ramp, -number) : shifted(scaled(ramp, -1), number);
    case SB_OP_MULTIPLY: return scaled(ramp, number);
    case SB_OP_NEGATE: return scaled(ramp, -1);
    case SB_OP_DIVIDE: return ramp_is_first ? scaled(ramp, 1 / number) : unknown;
    case SB_OP_FLOOR:
    case SB_OP_CEILING: return step_at_multiples(f, ramp, 1);
    case SB_OP_ROUND: return step_at_multiples(f, shifted(ramp, 0.5), 1);
    case SB_OP_QUOTIENT: return ramp_is_first ? step_at_multiples(f, ramp, number) : unknown;
    case SB_OP_MOD:
        if (!ramp_is_first || step_at_multiples(f, ramp, number).kind == UNKNOWN)
            return unknown;
        return (trend){RAMP, ramp.rate, ramp.offset, number};
    default: return code >= SB_OP_EQUAL && code <= SB_OP_GREATER_EQUAL ? step_at_level(f, ramp, number) : unknown;
    }
}

static trend apply(finder *f, const sb_asset *asset, const sb_op *op, const trend *operands) {
    switch (op->code) {
    case SB_OP_NUMBER: return (trend){NUMBER, .offset = op->number};
    case SB_OP_TIME: return (trend){RAMP, .rate = 1};
    case SB_OP_ELAPSED:
    case SB_OP_MEMBER: return unknown;
    default: break;
    }
    uint32_t count = sb_op_operands(op->code), ramp = SB_NONE;
    for (uint32_t i = 0; i < count; i++)
        ramp = operands[i].kind == RAMP ? i : ramp;
    if (ramp == SB_NONE)
        return steady;
    if (op->code == SB_OP_CURVE)
        return look_up(f, operands[0], &asset->curves.at[op->index]);
    const trend *other = &operands[count == 2 && !ramp];
    return count == 1 || other->kind == NUMBER ? apply_to_ramp(f, op->code, operands[ramp], other->offset, !ramp)
                                               : unknown;
}

static bool is_stepped(finder *f, sb_arena *scratch, const sb_asset *asset, const sb_formula *formula) {
    trend *top = SB_NEW(scratch, trend, formula->count);
    SB_EACH (const sb_op, op, *formula) {
        top -= sb_op_operands(op->code);
        *top = apply(f, asset, op, top);
        if (top++->kind == UNKNOWN)
            return false;
    }
    return top[-1].kind != RAMP;
}

sb_beats sb_beats_of(sb_arena *arena, const sb_asset *asset) {
    finder f = {.arena = arena, .beats.is_stepped = true};
    sb_arena *scratch = sb_arena_child(arena);
    bool *used = SB_NEW(scratch, bool, asset->signals.count);
    SB_EACH (const sb_driver, driver, asset->drivers) {
        f.beats.is_stepped = f.beats.is_stepped && is_stepped(&f, scratch, asset, &driver->formula);
        if (driver->channel == SB_CHANNEL_SIGNAL)
            used[driver->signal] = true;
        SB_EACH (const sb_op, op, driver->formula)
            if (op->code == SB_OP_SIGNAL)
                used[op->index] = true;
    }
    for (uint32_t i = 0; i < asset->signals.count; i++)
        if (used[i])
            SB_PUSH(arena, &f.beats.signals, i);
    sb_arena_free(scratch);
    return f.beats;
}

double sb_next_beat_s(const sb_beats *beats, double time_s) {
    double next_s = INFINITY;
    SB_EACH (const sb_beat, beat, beats->list) {
        double margin_s = ROUNDING * (1 + fabs(time_s) + fabs(beat->offset / beat->rate));
        double count = beat->rate * (time_s - margin_s) + beat->offset;
        double whole = beat->rate > 0 ? ceil(count) : floor(count);
        next_s = fmin(next_s, (whole - beat->offset) / beat->rate - margin_s);
    }
    return next_s;
}
