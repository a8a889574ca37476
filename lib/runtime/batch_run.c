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

enum { STRETCH_LANES = SB_STRETCH_PACKS * SB_PACK_LANES };

typedef struct stretch {
    sb_instance *instance;
    const sb_batch *batch;
    sb_scope scope; // the leader's
    uint32_t first_lane, lanes, packs;
    sb_pack *places[SB_PLACE_COUNT];
} stretch;

// A walk along an operand.
typedef struct walk {
    sb_pack *at;
    size_t step;
} walk;

static inline walk walk_of(const stretch *s, sb_operand operand) {
    static const uint8_t steps[] = {[SB_IN_CONSTANT_COLUMN] = 1, [SB_IN_CELLS] = 1, [SB_IN_REGISTER] = 1};
    return (walk){s->places[operand.place] + operand.pack, steps[operand.place]};
}

static inline double *lane_of(walk w, uint32_t lane) {
    return (double *)w.at + lane * w.step;
}

static void spread(sb_pack *pack, double value) {
    for (int i = 0; i < SB_PACK_LANES; i++)
        pack->lane[i] = value;
}

// The analyser cannot know that a register is written before it is read, and takes all `omp simd` loops to be alike.
// NOLINTBEGIN(clang-analyzer-core.*,bugprone-branch-clone)

static SB_COLD void damp(const stretch *s, const sb_instruction *in) {
    const sb_program *program = s->batch->leader->program;
    const sb_damper *damper = &program->asset->drivers.at[in->driver].damper;
    sb_damper_state *states = &s->instance->dampers[program->driver_cells[in->driver].damper + s->first_lane];
    sb_damper_memo *memos = SB_DAMPER_MEMOS;
    walk out = walk_of(s, in->out), values = walk_of(s, in->a), mask = walk_of(s, in->b), deltas = walk_of(s, in->c);
    for (uint32_t i = 0; i < s->lanes; i++) {
        if (*lane_of(mask, i) == 0)
            continue;
        if (s->instance->settling)
            states[i] = sb_damper_settled(*lane_of(values, i));
        *lane_of(out, i) = sb_damper_step(&states[i], damper, *lane_of(values, i), *lane_of(deltas, i), memos);
    }
}

// What no vector instruction does.
static SB_NOINLINE void run_lane_by_lane(const stretch *s, const sb_instruction *in) {
    walk out = walk_of(s, in->out), as = walk_of(s, in->a), bs = walk_of(s, in->b);
    for (uint32_t i = 0; i < s->packs * SB_PACK_LANES; i++) {
        double operands[] = {*lane_of(as, i), *lane_of(bs, i)};
        *lane_of(out, i) = in->code == SB_OP_CURVE
                               ? sb_curve_at(in->curves[(size_t)(s->first_lane + i) * in->curve_step], operands[0])
                               : sb_op_apply((sb_opcode)in->code, operands);
    }
}

static bool any_lane(const stretch *s, walk mask) {
    for (uint32_t i = 0; i < s->lanes; i++)
        if (*lane_of(mask, i) != 0)
            return true;
    return false;
}

// Sets each lane of `out` to an expression of the operands a, b and c, and of what the lane was. The result may go
// where an operand is, which the pragma allows.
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

VECTOR_CODE static void run_stretch(const stretch *s) {
    SB_EACH (const sb_instruction, in, s->batch->code) {
        sb_pack *out = walk_of(s, in->out).at, *end = out + s->packs;
        walk as = walk_of(s, in->a), bs = walk_of(s, in->b), cs = walk_of(s, in->c);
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
        case SB_DO_KEEP: EACH_LANE(sb_operate(SB_OP_IF, b, sb_finite_or_zero(a), was));
        case SB_DO_PICK: EACH_LANE(sb_operate(SB_OP_IF, b, sb_picked_state(a, c), was));
        case SB_DO_DAMP: damp(s, in); break;
        case SB_DO_SPREAD: spread(out, sb_formula_compute(&(sb_formula){in->ops, in->op_count}, &s->scope)); break;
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
            instance->cells[gather->cell + i] = instance->signals[gather->slots.at[i]];

    _Alignas(sizeof(sb_pack)) sb_pack registers[SB_REGISTER_COUNT * SB_STRETCH_PACKS], uniforms[SB_UNIFORM_COUNT];
    spread(&uniforms[SB_UNIFORM_DELTA], scope->delta_s);
    spread(&uniforms[SB_UNIFORM_ALL_DUE], sb_all_groups_due(instance));
    stretch s = {.instance = instance, .scope = *scope};
    s.places[SB_IN_CONSTANT] = batches->constants.at;
    s.places[SB_IN_UNIFORM] = uniforms;
    s.places[SB_IN_REGISTER] = registers;
    SB_EACH (const sb_batch, batch, batches->all) {
        s.batch = batch;
        s.scope.signals = instance->signals + batch->leader->first_signal;
        s.scope.curves = batch->leader->program->asset->curves.at;
        for (s.first_lane = 0; s.first_lane < batch->lanes; s.first_lane += STRETCH_LANES) {
            s.lanes = SB_MIN(batch->lanes - s.first_lane, STRETCH_LANES);
            s.packs = (s.lanes + SB_PACK_LANES - 1) / SB_PACK_LANES;
            s.places[SB_IN_CONSTANT_COLUMN] = batches->constants.at + s.first_lane / SB_PACK_LANES;
            s.places[SB_IN_CELLS] = (sb_pack *)&instance->cells[s.first_lane];
            run_stretch(&s);
        }
    }
}
