// Runs batches. The loops are plain C, which the compiler turns into vector instructions.
#include "private/batch.h"
#include "scene/operations.h"

// The base x86-64 cannot round a vector, so there the loops need AVX2. On Windows GCC misaligns the stack for it.
#if defined(__x86_64__) && defined(__GNUC__) && !defined(__MINGW32__)
#include <cpuid.h>
#define VECTOR_CODE __attribute__((target("avx2")))

bool sb_batches_can_run(void) {
    unsigned a, b, c, d;
    if (!__get_cpuid(1, &a, &b, &c, &d) || !(c & bit_OSXSAVE))
        return false;
    __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
    bool system_saves_registers = (a & 6) == 6;
    return system_saves_registers && __get_cpuid_count(7, 0, &a, &b, &c, &d) && b & bit_AVX2;
}
#else
#define VECTOR_CODE

bool sb_batches_can_run(void) {
    return true;
}
#endif

enum { STRIP_LANES = SB_STRIP_PACKS * SB_PACK_LANES };

// The lanes of a batch that are being run: few enough for the registers to stay in the cache.
typedef struct strip {
    sb_instance *instance;
    const sb_batch *batch;
    sb_scope scope; // the leader's
    uint32_t first_lane, lanes, packs;
    sb_pack *spaces[SB_SPACE_COUNT];
} strip;

// A position in an operand's packs. `step` is 0 where one pack serves for all lanes.
typedef struct cursor {
    sb_pack *at;
    size_t step;
} cursor;

static inline cursor cursor_of(const strip *s, sb_operand operand) {
    static const uint8_t steps[] = {[SB_IN_CONSTANT_COLUMN] = 1, [SB_IN_STATE] = 1, [SB_IN_REGISTER] = 1};
    return (cursor){.at = s->spaces[operand.space] + operand.pack, .step = steps[operand.space]};
}

static inline double *lane_of(cursor w, uint32_t lane) {
    return (double *)w.at + lane * w.step;
}

static void broadcast(sb_pack *pack, double value) {
    for (int i = 0; i < SB_PACK_LANES; i++)
        pack->lane[i] = value;
}

// The analyser cannot know that a register is written before it is read, and takes all `omp simd` loops to be alike.
// NOLINTBEGIN(clang-analyzer-core.*,bugprone-branch-clone)

static SB_COLD void damp(const strip *s, const sb_instruction *in) {
    const sb_compiled_asset *compiled = s->batch->leader->compiled;
    const sb_damper *damper = &compiled->asset->drivers.at[in->driver].damper;
    sb_damper_state *states = &s->instance->dampers[compiled->driver_slots[in->driver].damper + s->first_lane];
    sb_damper_memo *memos = SB_DAMPER_MEMOS;
    cursor out = cursor_of(s, in->out), values = cursor_of(s, in->a), mask = cursor_of(s, in->b),
           deltas = cursor_of(s, in->c);
    for (uint32_t i = 0; i < s->lanes; i++) {
        if (*lane_of(mask, i) == 0)
            continue;
        if (s->instance->settling)
            states[i] = sb_damper_settled(*lane_of(values, i));
        *lane_of(out, i) = sb_damper_step(&states[i], damper, *lane_of(values, i), *lane_of(deltas, i), memos);
    }
}

// Runs an operation that has no vector instruction.
static SB_NOINLINE void run_lane_by_lane(const strip *s, const sb_instruction *in) {
    cursor out = cursor_of(s, in->out), as = cursor_of(s, in->a), bs = cursor_of(s, in->b);
    for (uint32_t i = 0; i < s->packs * SB_PACK_LANES; i++) {
        double operands[] = {*lane_of(as, i), *lane_of(bs, i)};
        *lane_of(out, i) = in->code == SB_OP_CURVE
                               ? sb_curve_at(in->curves[(size_t)(s->first_lane + i) * in->curve_step], operands[0])
                               : sb_op_apply((sb_opcode)in->code, operands);
    }
}

static bool any_lane(const strip *s, cursor mask) {
    for (uint32_t i = 0; i < s->lanes; i++)
        if (*lane_of(mask, i) != 0)
            return true;
    return false;
}

// Sets each lane of `out` to an expression of the operands a, b and c, and of the lane's old value. `out` may alias an
// operand, which the pragma allows.
#define EACH_LANE(expression)                                                                                          \
    for (; out < end; out++, as.at += as.step, bs.at += bs.step, cs.at += cs.step) {                                   \
        _Pragma("omp simd") for (int i = 0; i < SB_PACK_LANES; i++) {                                                  \
            double a = as.at->lane[i], b = bs.at->lane[i], c = cs.at->lane[i], was = out->lane[i];                     \
            (void)c, (void)was;                                                                                        \
            out->lane[i] = (expression);                                                                               \
        }                                                                                                              \
    }                                                                                                                  \
    break
#define OPERATION(name)                                                                                                \
    case SB_OP_##name: EACH_LANE(sb_operate(SB_OP_##name, a, b, c))

VECTOR_CODE static void run_strip(const strip *s) {
    SB_EACH (const sb_instruction, in, s->batch->code) {
        sb_pack *out = cursor_of(s, in->out).at, *end = out + s->packs;
        cursor as = cursor_of(s, in->a), bs = cursor_of(s, in->b), cs = cursor_of(s, in->c);
        switch (in->code) {
            OPERATION(ADD);
            OPERATION(SUBTRACT);
            OPERATION(MULTIPLY);
            OPERATION(NEGATE);
            OPERATION(DIVIDE);
            OPERATION(MOD);
            OPERATION(MIN);
            OPERATION(MAX);
            OPERATION(ABS);
            OPERATION(FLOOR);
            OPERATION(CEILING);
            OPERATION(EQUAL);
            OPERATION(UNEQUAL);
            OPERATION(LESS);
            OPERATION(LESS_EQUAL);
            OPERATION(AND);
            OPERATION(OR);
            OPERATION(IF);
        case SB_DO_STORE: EACH_LANE(sb_operate(SB_OP_IF, b, sb_finite_or_zero(a), was));
        case SB_DO_PICK: EACH_LANE(sb_operate(SB_OP_IF, b, sb_picked_state(a, c), was));
        case SB_DO_DAMP: damp(s, in); break;
        case SB_DO_BROADCAST:
            broadcast(out, sb_formula_compute(&(sb_formula){in->ops, in->op_count}, &s->scope));
            break;
        case SB_DO_STOP_UNLESS:
            if (!any_lane(s, as))
                return;
            break;
        default: run_lane_by_lane(s, in);
        }
    }
}
// NOLINTEND(clang-analyzer-core.*,bugprone-branch-clone)

void sb_batches_run(sb_instance *instance, const sb_scope *scope) {
    const sb_batches *batches = instance->model->batches;
    SB_EACH (const sb_gather, gather, batches->gathers)
        for (uint32_t i = 0; i < gather->slots.count; i++)
            instance->state_slots[gather->state_slot + i] = instance->signals[gather->slots.at[i]];

    _Alignas(sizeof(sb_pack)) sb_pack registers[SB_REGISTER_COUNT * SB_STRIP_PACKS], uniforms[SB_UNIFORM_COUNT];
    broadcast(&uniforms[SB_UNIFORM_DELTA], scope->delta_s);
    broadcast(&uniforms[SB_UNIFORM_ALL_DUE], sb_all_groups_due(instance));
    strip s = {.instance = instance, .scope = *scope};
    s.spaces[SB_IN_CONSTANT] = batches->constants.at;
    s.spaces[SB_IN_UNIFORM] = uniforms;
    s.spaces[SB_IN_REGISTER] = registers;
    SB_EACH (const sb_batch, batch, batches->all) {
        s.batch = batch;
        s.scope.signals = instance->signals + batch->leader->first_signal;
        s.scope.curves = batch->leader->compiled->asset->curves.at;
        for (s.first_lane = 0; s.first_lane < batch->lanes; s.first_lane += STRIP_LANES) {
            s.lanes = SB_MIN(batch->lanes - s.first_lane, STRIP_LANES);
            s.packs = (s.lanes + SB_PACK_LANES - 1) / SB_PACK_LANES;
            s.spaces[SB_IN_CONSTANT_COLUMN] = batches->constants.at + s.first_lane / SB_PACK_LANES;
            s.spaces[SB_IN_STATE] = (sb_pack *)&instance->state_slots[s.first_lane];
            run_strip(&s);
        }
    }
}
