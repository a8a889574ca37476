// Each driver's formula is rewritten over four stand-in signals, with everything that is at rest put in as a number.
// Its largest subexpressions of the input alone are then functions of one variable, which cut the input's range.
#include "analysis/input_effect.h"

#include "analysis/dependencies.h"
#include "analysis/outcome.h"
#include "analysis/simplify.h"
#include "builder/formula_build.h"

// Limits on putting formulas into those that read them, in operations: of the inner formula, of the outer one, which
// keeps its stack within SB_FORMULA_STACK, and of all together.
#define MAX_INLINED_OPS 512U
#define MAX_REWRITTEN_OPS 4096U
#define MAX_TOTAL_OPS 2e6
#define MAX_CHAIN 200U // of signals that read each other

typedef enum stand_in {
    THE_INPUT,
    OWN_MEMORY,  // the formula's `value` and `delta`
    INDEPENDENT, // changes over time, whatever the input is
    DEPENDENT,   // may follow the input, in a way that no formula here gives
} stand_in;

#define BIT(stand_in) (1U << (stand_in))

typedef struct tracer {
    sb_arena *arena;
    const sb_instance *rest;
    const sb_model *model;
    uint32_t slot; // of the input
    bool holds_members;
    sb_asset *curves;         // holds only those of the rewritten formulas
    sb_map curve_indices;     // by the address of the original
    sb_formula *meanings;     // by slot; empty until it is needed
    const uint32_t **writers; // by asset: sb_signal_writers(), or NULL until it is needed
    uint32_t chain;
    sb_partition partition;
    bool moves;   // the driver in hand moves a part
    bool reached; // some driver depends on the input
    bool opaque;  // and some on DEPENDENT
    sb_input_effect effect;
} tracer;

static sb_formula meaning_of(tracer *t, const sb_placed_asset *placed, uint32_t signal);

static sb_op stand_in_op(stand_in which) {
    return (sb_op){.code = SB_OP_SIGNAL, .index = which};
}

static uint32_t stand_ins_of_op(const sb_op *op) {
    bool is_random = op->code == SB_OP_RANDOM || op->code == SB_OP_RANDOM_ONCE;
    return op->code == SB_OP_SIGNAL ? BIT(op->index) : is_random ? BIT(INDEPENDENT) : 0;
}

static uint32_t stand_ins_of(const sb_formula *formula) {
    uint32_t found = 0;
    SB_EACH (const sb_op, op, *formula)
        found |= stand_ins_of_op(op);
    return found;
}

static bool follows_input(uint32_t stand_ins) {
    return stand_ins & (BIT(THE_INPUT) | BIT(DEPENDENT));
}

// ---- Rewriting

static uint32_t curve_index(tracer *t, const sb_curve *curve) {
    uintptr_t address = (uintptr_t)curve;
    uint32_t *index = sb_map_slot(&t->curve_indices, SB_KEY(address));
    if (*index == SB_NONE)
        *index = SB_PUSH(t->arena, &t->curves->curves, *curve);
    return *index;
}

// `source` is the formula that `out` is being made from.
static void append(tracer *t, sb_formula *out, const sb_formula *source, sb_formula part) {
    if (part.count > 1 && (out->count + source->count > MAX_REWRITTEN_OPS || t->effect.work > MAX_TOTAL_OPS))
        part = sb_formula_signal(t->arena, DEPENDENT);
    memcpy(SB_EXTEND(t->arena, out, part.count), part.at, part.count * sizeof *part.at);
}

// A computed index may pick any member of its family, and so the input. The sum keeps the index in the formula.
static void append_member(tracer *t, sb_formula *out) {
    SB_PUSH(t->arena, out, stand_in_op(DEPENDENT));
    SB_PUSH(t->arena, out, (sb_op){.code = SB_OP_ADD});
}

static sb_formula rewrite(tracer *t, const sb_placed_asset *placed, const sb_formula *formula) {
    sb_formula out = {0};
    SB_EACH (const sb_op, op, *formula) {
        switch (op->code) {
        case SB_OP_SIGNAL: append(t, &out, formula, meaning_of(t, placed, op->index)); break;
        case SB_OP_MEMBER: append_member(t, &out); break;
        case SB_OP_VALUE:
        case SB_OP_DELTA: SB_PUSH(t->arena, &out, stand_in_op(OWN_MEMORY)); break;
        case SB_OP_TIME:
        case SB_OP_ELAPSED:
        case SB_OP_STATE:
        case SB_OP_UPDATES: SB_PUSH(t->arena, &out, stand_in_op(INDEPENDENT)); break;
        case SB_OP_CURVE: {
            uint32_t index = curve_index(t, &placed->asset->curves.at[op->index]);
            SB_PUSH(t->arena, &out, (sb_op){.code = SB_OP_CURVE, .index = index});
            break;
        }
        default: SB_PUSH(t->arena, &out, *op);
        }
    }
    t->effect.work += out.count;
    return sb_formula_simplify(t->arena, t->curves, &out);
}

// Cuts the range by each largest subexpression that reads the input and nothing else.
static void cut_by(tracer *t, const sb_formula *formula) {
    const uint32_t *starts = sb_formula_starts(t->arena, formula);
    uint32_t *reads = SB_NEW(t->arena, uint32_t, formula->count);
    for (uint32_t i = 0; i < formula->count; i++) {
        reads[i] = stand_ins_of_op(&formula->at[i]);
        for (uint32_t end = i; end > starts[i]; end = starts[end - 1])
            reads[i] |= reads[end - 1];
    }
    for (uint32_t end = formula->count; end > 0;) {
        if (reads[--end] != BIT(THE_INPUT))
            continue;
        sb_formula part = sb_formula_part(formula, starts[end], end);
        sb_function function = sb_function_of(t->arena, t->curves, &part);
        sb_partition_cut(&t->partition, &function, t->moves);
        end = starts[end];
    }
}

// ---- Signals

// What stands for a formula in those that read its result.
static sb_formula inlined(tracer *t, const sb_placed_asset *placed, const sb_formula *source) {
    sb_formula formula = rewrite(t, placed, source);
    uint32_t reads = stand_ins_of(&formula);
    if (!(reads & BIT(OWN_MEMORY)) && follows_input(reads) && formula.count <= MAX_INLINED_OPS)
        return formula;
    cut_by(t, &formula);
    return !reads ? formula : sb_formula_signal(t->arena, follows_input(reads) ? DEPENDENT : INDEPENDENT);
}

static sb_formula variable_meaning(tracer *t, const sb_placed_asset *placed, uint32_t signal) {
    const uint32_t **writers = &t->writers[placed->asset - sb_model_scene(t->model)->assets.at];
    if (!*writers)
        *writers = sb_signal_writers(t->arena, placed->asset);
    if ((*writers)[signal] == SB_NONE) // a machine writes it
        return sb_formula_signal(t->arena, DEPENDENT);
    const sb_driver *writer = &placed->asset->drivers.at[(*writers)[signal]];
    sb_formula meaning = inlined(t, placed, &writer->formula);
    // A variable may be damped, or be read a step late.
    t->effect.takes_time |= follows_input(stand_ins_of(&meaning));
    return meaning;
}

static bool is_fed(const tracer *t, sb_placed_asset placed, uint32_t signal) {
    for (;; placed = sb_model_placed_asset(t->model, placed.parent)) {
        uint32_t slot = sb_signal_slot(&placed, signal);
        if (slot == t->slot || sb_instance_is_set(t->rest, slot) ||
            placed.asset->signals.at[signal].kind == SB_SIGNAL_VARIABLE)
            return true;
        if ((signal = sb_signal_source_of(&placed, signal).parent_signal) == SB_NONE)
            return false;
    }
}

// As scene.h says, a tie to a later tied input counts only while that one is set or fed.
static bool tie_counts(const tracer *t, const sb_placed_asset *placed, uint32_t index) {
    const sb_signal *signals = placed->asset->signals.at;
    sb_indices leaders = sb_formula_signals(t->arena, &signals[index].tie);
    SB_EACH (const uint32_t, leader, leaders)
        if (*leader > index && sb_signal_is_tied(&signals[*leader]) && !is_fed(t, *placed, *leader))
            return false;
    return leaders.count > 0;
}

// Tries an input's sources in the order that scene.h gives.
static sb_formula input_meaning(tracer *t, const sb_placed_asset *placed, uint32_t index) {
    const sb_signal *signal = &placed->asset->signals.at[index];
    uint32_t slot = sb_signal_slot(placed, index);
    sb_signal_source source = sb_signal_source_of(placed, index);
    bool is_tied = tie_counts(t, placed, index);
    if (source.binding || source.parent_signal != SB_NONE) {
        sb_placed_asset parent = sb_model_placed_asset(t->model, placed->parent);
        if (source.binding)
            return inlined(t, &parent, source.binding);
        if ((!signal->follows.count && !is_tied) || is_fed(t, parent, source.parent_signal))
            return meaning_of(t, &parent, source.parent_signal);
    }
    sb_formula at_rest = sb_formula_number(t->arena, sb_instance_get(t->rest, slot));
    if (sb_instance_is_set(t->rest, slot) || (t->holds_members && signal->family == t->slot && !placed->placement))
        return at_rest;
    if (signal->follows.count)
        return inlined(t, placed, &signal->follows);
    if (is_tied) {
        // An input that is tied to a machine counts as a free one, and so is at rest.
        sb_formula tied = inlined(t, placed, &signal->tie);
        return stand_ins_of(&tied) == BIT(THE_INPUT) ? tied : at_rest;
    }
    return signal->family != SB_NONE ? meaning_of(t, placed, signal->family) : at_rest;
}

static sb_formula meaning_of(tracer *t, const sb_placed_asset *placed, uint32_t signal) {
    uint32_t slot = sb_signal_slot(placed, signal);
    if (t->meanings[slot].count)
        return t->meanings[slot];
    // This stays the meaning of a watch, and is what a signal that depends on itself reads.
    t->meanings[slot] = sb_formula_signal(t->arena, slot == t->slot ? THE_INPUT : DEPENDENT);
    sb_signal_kind kind = placed->asset->signals.at[signal].kind;
    if (slot != t->slot && kind != SB_SIGNAL_WATCH && t->chain < MAX_CHAIN) {
        t->chain++;
        t->meanings[slot] = (kind == SB_SIGNAL_VARIABLE ? variable_meaning : input_meaning)(t, placed, signal);
        t->chain--;
    }
    return t->meanings[slot];
}

// ---- Drivers

// Whether a state driver can pause others of its group that change over time.
static bool pauses_others(const sb_asset *asset, const sb_driver *driver) {
    const sb_driver *end = asset->drivers.at + asset->drivers.count;
    for (const sb_driver *other = driver + 1; other < end && other->group == driver->group; other++)
        if (sb_formula_sources(&other->formula) & ~SB_READS(SIGNAL) || other->damper.frequency_rad_s > 0)
            return true;
    return false;
}

static void trace_driver(tracer *t, const sb_traced_driver *traced) {
    const sb_driver *driver = traced->driver;
    sb_formula formula = rewrite(t, &traced->owner, &driver->formula);
    uint32_t reads = stand_ins_of(&formula);
    if (!follows_input(reads))
        return;
    formula = sb_formula_outcome(t->arena, traced->owner.asset, driver, formula);
    cut_by(t, &formula);
    t->reached = true;
    t->opaque |= reads & BIT(DEPENDENT);
    t->effect.takes_time |= reads & ~(BIT(THE_INPUT) | (traced->solved ? BIT(OWN_MEMORY) : 0)) ||
                            driver->damper.frequency_rad_s > 0 ||
                            (driver->channel == SB_CHANNEL_STATE && pauses_others(traced->owner.asset, driver));
}

sb_input_effect sb_input_effect_of(sb_arena *arena, const sb_instance *rest, const sb_input *input, bool holds_members,
                                   const sb_traced_drivers *drivers) {
    const sb_model *model = sb_instance_model(rest);
    sb_arena *scratch = sb_arena_child(arena);
    uint32_t signal_count = sb_model_count(model).signals;
    tracer t = {
        .arena = scratch,
        .rest = rest,
        .model = model,
        .slot = input->slot,
        .holds_members = holds_members,
        .curves = SB_NEW(scratch, sb_asset, 1),
        .curve_indices = {.arena = scratch},
        .meanings = SB_NEW(scratch, sb_formula, signal_count),
        .writers = SB_NEW(scratch, const uint32_t *, sb_model_scene(model)->assets.count),
        .partition = sb_partition_new(scratch, input),
        .effect = {.work = signal_count},
    };
    SB_EACH (const sb_traced_driver, traced, *drivers) {
        t.moves = sb_channel_moves(traced->driver->channel);
        trace_driver(&t, traced);
    }
    if (t.opaque)
        sb_partition_cut_evenly(&t.partition);
    if (t.reached)
        t.effect.values = sb_partition_values(&t.partition);
    t.effect.work += t.partition.work;
    SB_UNSHARE(arena, &t.effect.values);
    SB_EACH (sb_input_value, value, t.effect.values)
        value->flat &= !t.opaque;
    sb_arena_free(scratch);
    return t.effect;
}
