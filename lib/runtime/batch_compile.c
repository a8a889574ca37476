// Turns similar blocks into the instructions of a batch. It mirrors run_block() of step.c.
#include "private/batch.h"

typedef struct compiler {
    sb_batch_compiler *shared;
    sb_model *model;
    sb_similar_blocks blocks;
    const sb_compiled_asset *compiled; // of the first block, which has the same shape as the others
    sb_driver_block block;
    sb_batch batch;
    sb_batch prelude; // computes common subexpressions; runs even if this batch is not due
    uint32_t padded_lanes;
    sb_operand mask, delta, updates, state;
    bool own_delta; // the group has a refresh interval, so its `delta` is not the step's
} compiler;

// The position of an operation within any of the blocks: which of its drivers, and where in that formula.
typedef struct site {
    uint32_t driver, op;
} site;

static const sb_op *op_of(const sb_asset_block *member, site at) {
    return &member->compiled->asset->drivers.at[member->block.first + at.driver].formula.at[at.op];
}

static sb_operand in(sb_operand_space space, uint32_t pack) {
    return (sb_operand){.space = space & 7, .pack = pack & 0x1FFFFFFF};
}

static sb_operand in_state(uint32_t state_slot) {
    return in(SB_IN_STATE, state_slot / SB_PACK_LANES);
}

static sb_operand in_register(uint32_t number) {
    return in(SB_IN_REGISTER, number * SB_STRIP_PACKS);
}

// The instruction's pointer holds until the next is added.
static sb_instruction *emit(compiler *c, uint32_t code, sb_operand out, sb_operand a, sb_operand b) {
    SB_PUSH(c->model->arena, &c->batch.code, (sb_instruction){.code = code, .out = out, .a = a, .b = b});
    return &SB_LAST(c->batch.code);
}

// ---- Columns

// Fills a column with an item for each block, repeated for its copies. Item i of `items` is block i's.
static void fill_column(const compiler *c, void *column, uint32_t lanes, const void *items, size_t size) {
    for (uint32_t lane = 0, block = 0, copy = 0; lane < lanes; lane++) {
        memcpy((char *)column + lane * size, (const char *)items + block * size, size);
        if (++copy == c->blocks.at[block].compiled->copies.count && block + 1 < c->blocks.count)
            block++, copy = 0;
    }
}

static sb_operand constant(compiler *c, double number) {
    sb_batches *batches = c->model->batches;
    uint32_t *pack = sb_map_slot(&c->shared->numbers, SB_KEY(number));
    if (*pack == SB_NONE) {
        *pack = SB_PUSH(c->model->arena, &batches->constants, (sb_pack){{0}});
        for (int i = 0; i < SB_PACK_LANES; i++)
            batches->constants.at[*pack].lane[i] = number;
    }
    return in(SB_IN_CONSTANT, *pack);
}

static bool are_alike(const compiler *c, const void *items, size_t size) {
    return memcmp(items, (const char *)items + size, (c->blocks.count - 1) * size) == 0;
}

static sb_operand constants(compiler *c, const double *numbers) {
    if (are_alike(c, numbers, sizeof *numbers))
        return constant(c, numbers[0]);
    sb_batches *batches = c->model->batches;
    sb_operand column = in(SB_IN_CONSTANT_COLUMN, batches->constants.count);
    fill_column(c, SB_EXTEND(c->model->arena, &batches->constants, c->padded_lanes / SB_PACK_LANES), c->padded_lanes,
                numbers, sizeof *numbers);
    return column;
}

// `slots` has the signal that each block reads in its first copy.
static sb_operand gathered(compiler *c, const uint32_t *slots) {
    uint32_t *state_slot =
        sb_map_slot(&c->shared->gathers, (sb_str){(const char *)slots, c->blocks.count * sizeof *slots});
    if (*state_slot != SB_NONE)
        return in_state(*state_slot);

    sb_model *model = c->model;
    *state_slot = sb_model_add_state_slots(model, c->padded_lanes);
    sb_gather gather = {.state_slot = *state_slot};
    uint32_t *lane = SB_EXTEND(model->arena, &gather.slots, c->batch.lanes);
    for (uint32_t i = 0; i < c->blocks.count; i++) {
        const sb_indices *copies = &c->blocks.at[i].compiled->copies;
        uint32_t signal = slots[i] - model->placed.at[copies->at[0]].first_signal;
        SB_EACH (const uint32_t, placed, *copies)
            *lane++ = model->placed.at[*placed].first_signal + signal;
    }
    SB_PUSH(model->arena, &model->batches->gathers, gather);
    return in_state(*state_slot);
}

// ---- Formulas

// An operand on the formula's stack. While it is uniform across the lanes, it is only a range of the first block's
// operations, and gets no instructions of its own.
typedef struct term {
    bool uniform;
    sb_formula ops;
    sb_operand operand;
    uint32_t first_instruction;
    uint64_t identity; // a value number if it depends only on inputs and constants; otherwise 0
} term;

static sb_operand operand_of(compiler *c, const term *t, uint32_t depth) {
    if (!t->uniform)
        return t->operand;
    if (t->ops.count == 1 && t->ops.at->code == SB_OP_NUMBER)
        return constant(c, t->ops.at->number);
    sb_operand uniform = in(SB_IN_UNIFORM, depth);
    sb_instruction *made = emit(c, SB_DO_BROADCAST, uniform, uniform, uniform);
    made->ops = t->ops.at;
    made->op_count = t->ops.count;
    return uniform;
}

// The number, signal or curve that one operation refers to, for each block.
typedef struct named {
    double *numbers;
    uint32_t *slots;
    const sb_curve **curves;
} named;

static void look_up(const compiler *c, site at, const named *names) {
    for (uint32_t i = 0; i < c->blocks.count; i++) {
        const sb_compiled_asset *compiled = c->blocks.at[i].compiled;
        const sb_op *op = op_of(&c->blocks.at[i], at);
        names->numbers[i] = op->number;
        names->slots[i] = c->model->placed.at[compiled->copies.at[0]].first_signal + op->index;
        names->curves[i] = op->code == SB_OP_CURVE ? &compiled->asset->curves.at[op->index] : NULL;
    }
}

// Returns false if the leaf is the same in every lane.
static bool varies(compiler *c, sb_opcode leaf, uint32_t driver, const named *names, sb_operand *operand) {
    switch (leaf) {
    case SB_OP_NUMBER: *operand = constants(c, names->numbers); return operand->space != SB_IN_CONSTANT;
    case SB_OP_SIGNAL:
        if (c->compiled->copies.count == 1 && are_alike(c, names->slots, sizeof *names->slots))
            return false;
        *operand = gathered(c, names->slots);
        return true;
    case SB_OP_VALUE: *operand = in_state(c->compiled->driver_slots[driver].value); return true;
    case SB_OP_DELTA: *operand = c->delta; return c->own_delta;
    case SB_OP_STATE:
        *operand = c->state;
        return c->compiled->asset->drivers.at[c->block.first].channel == SB_CHANNEL_STATE;
    case SB_OP_UPDATES: *operand = c->updates; return c->block.group != SB_NONE;
    default: return false;
    }
}

// Rewrites the rarer operations as commoner ones, so that fewer vector loops are needed.
static sb_instruction *emit_operation(compiler *c, sb_opcode code, sb_operand out, const sb_operand *of) {
    switch (code) {
    case SB_OP_GREATER: return emit(c, SB_OP_LESS, out, of[1], of[0]);
    case SB_OP_GREATER_EQUAL: return emit(c, SB_OP_LESS_EQUAL, out, of[1], of[0]);
    case SB_OP_NOT: return emit(c, SB_OP_EQUAL, out, of[0], constant(c, 0));
    default: return emit(c, code, out, of[0], of[1]);
    }
}

static uint64_t identity_of(uint32_t space, uint32_t pack) {
    return (uint64_t)pack << 4 | 8 | space;
}

// Common subexpression elimination, across batches. The second time that an expression of inputs comes up, its
// instructions move to the prelude, and its result to a column that all later uses read.
static void share(compiler *c, term *t, const uint64_t key[4]) {
    sb_batch_compiler *shared = c->shared;
    uint32_t *index = sb_map_slot(&shared->results, (sb_str){(const char *)key, 4 * sizeof *key});
    bool is_new = *index == SB_NONE;
    if (is_new)
        *index = SB_PUSH(shared->results.arena, &shared->result_slots, SB_NONE);
    t->identity = identity_of(SB_SPACE_COUNT, *index);
    if (is_new)
        return;

    uint32_t *state_slot = &shared->result_slots.at[*index];
    if (*state_slot == SB_NONE) {
        if (shared->result_room < c->padded_lanes)
            return;
        shared->result_room -= c->padded_lanes;
        SB_LAST(c->batch.code).out = in_state(*state_slot = sb_model_add_state_slots(c->model, c->padded_lanes));
        for (uint32_t i = t->first_instruction; i < c->batch.code.count; i++)
            SB_PUSH(c->model->arena, &c->prelude.code, c->batch.code.at[i]);
    }
    c->batch.code.count = t->first_instruction;
    t->operand = in_state(*state_slot);
}

// Compiles an operation whose operands lie on the stack from `depth` up.
static void compile_operation(compiler *c, sb_opcode code, const term *operands, uint32_t depth, const named *names,
                              term *result) {
    sb_operand of[3] = {0};
    uint64_t key[4] = {code};
    bool of_inputs = code != SB_OP_CURVE;
    for (uint32_t k = 0; k < sb_op_operands(code); k++) {
        of[k] = operand_of(c, &operands[k], depth + k);
        of_inputs &= (key[1 + k] = operands[k].identity) != 0;
    }
    sb_instruction *made = emit_operation(c, code, result->operand = in_register(depth), of);
    made->c = of[2];
    if (code == SB_OP_CURVE) {
        made->curve_step = c->blocks.count > 1;
        uint32_t lanes = made->curve_step ? c->padded_lanes : 1;
        made->curves = SB_NEW(c->model->arena, const sb_curve *, lanes);
        fill_column(c, made->curves, lanes, names->curves, sizeof(sb_curve *));
    }
    if (of_inputs)
        share(c, result, key);
}

static sb_operand compile_formula(compiler *c, uint32_t driver, const named *names) {
    const sb_formula *formula = &c->compiled->asset->drivers.at[driver].formula;
    term stack[SB_BATCH_DEPTH] = {0};
    for (uint32_t i = 0, depth = 0; i < formula->count; i++, depth++) {
        sb_op *op = &formula->at[i];
        uint32_t count = sb_op_operands(op->code);
        term *top = &stack[depth -= count], result = {.uniform = true, .ops = {count ? top->ops.at : op}};
        result.ops.count = (uint32_t)(op + 1 - result.ops.at);
        result.first_instruction = count ? top->first_instruction : c->batch.code.count;
        if (!sb_op_is_pure(op->code)) {
            look_up(c, (site){.driver = driver - c->block.first, .op = i}, names);
            result.uniform = count ? are_alike(c, names->curves, sizeof(sb_curve *))
                                   : !varies(c, op->code, driver, names, &result.operand);
        }
        if (op->code == SB_OP_NUMBER || (op->code == SB_OP_SIGNAL && !result.uniform))
            result.identity = identity_of(result.operand.space, result.operand.pack);
        for (uint32_t k = 0; k < count; k++)
            result.uniform &= top[k].uniform;
        if (count && !result.uniform)
            compile_operation(c, op->code, top, depth, names, &result);
        *top = result;
    }
    return operand_of(c, &stack[0], 0);
}

// ---- Blocks

static sb_operand of_groups(compiler *c, double *numbers, bool state_counts) {
    for (uint32_t i = 0; i < c->blocks.count; i++) {
        const sb_group *group = &c->blocks.at[i].compiled->asset->groups.at[c->blocks.at[i].block.group];
        numbers[i] = state_counts ? group->state_count : group->refresh_s;
    }
    return constants(c, numbers);
}

static void compile_timer(compiler *c, double *numbers) {
    const sb_group_slots *state_slots = &c->compiled->group_slots[c->block.group];
    sb_operand waited = in_state(state_slots->waited_s), updates = in_state(state_slots->updates),
               step_delta = c->delta;
    c->state = in_state(state_slots->state);
    c->own_delta = c->compiled->asset->groups.at[c->block.group].refresh_s > 0;
    if (c->own_delta) {
        c->mask = in_register(SB_REGISTER_MASK);
        c->delta = in_register(SB_REGISTER_DELTA);
        emit(c, SB_OP_LESS_EQUAL, c->mask, of_groups(c, numbers, false), waited);
        emit(c, SB_OP_OR, c->mask, c->mask, in(SB_IN_UNIFORM, SB_UNIFORM_ALL_DUE));
        emit(c, SB_OP_ADD, c->delta, waited, step_delta);
        emit(c, SB_OP_IF, waited, c->mask, constant(c, 0))->c = c->delta;
        emit(c, SB_DO_STOP_UNLESS, c->mask, c->mask, c->mask);
    }
    if (c->block.counts_updates) {
        c->updates = in_register(SB_REGISTER_UPDATES);
        emit(c, SB_OP_ADD, c->updates, updates, constant(c, 0));
        emit(c, SB_OP_ADD, updates, updates, c->mask);
    }
}

static void compile_driver(compiler *c, uint32_t index, const named *names) {
    const sb_driver *driver = &c->compiled->asset->drivers.at[index];
    const sb_driver_slots *state_slots = &c->compiled->driver_slots[index];
    sb_operand value = in_state(state_slots->value), shown = in_state(state_slots->shown);
    emit(c, SB_DO_STORE, value, compile_formula(c, index, names), c->mask);
    if (state_slots->shown != state_slots->value) {
        sb_instruction *made =
            emit(c, state_slots->damper == SB_NONE ? SB_DO_STORE : SB_DO_DAMP, shown, value, c->mask);
        made->c = c->delta;
        made->driver = index;
    }
    if (driver->channel != SB_CHANNEL_STATE)
        return;

    sb_operand state_counts = of_groups(c, names->numbers, true), mask = in_register(SB_REGISTER_MASK);
    emit(c, SB_DO_PICK, c->state, shown, c->mask)->c = state_counts;
    if (index + 1 == c->block.end)
        return;
    emit(c, SB_OP_LESS_EQUAL, c->own_delta ? in_register(0) : mask, constant(c, 0), c->state);
    if (c->own_delta)
        emit(c, SB_OP_AND, mask, mask, in_register(0));
    c->mask = mask;
    emit(c, SB_DO_STOP_UNLESS, mask, mask, mask);
}

void sb_batch_compile(sb_batch_compiler *shared, const sb_similar_blocks *blocks, uint32_t lanes) {
    sb_model *model = shared->model;
    compiler c = {
        .shared = shared,
        .model = model,
        .blocks = *blocks,
        .compiled = blocks->at->compiled,
        .block = blocks->at->block,
        .batch = {.leader = &model->placed.at[blocks->at->compiled->copies.at[0]], .lanes = lanes},
        .padded_lanes = sb_whole_packs(lanes),
        .delta = in(SB_IN_UNIFORM, SB_UNIFORM_DELTA),
    };
    sb_arena *scratch = shared->numbers.arena;
    named names = {.numbers = SB_NEW(scratch, double, blocks->count),
                   .slots = SB_NEW(scratch, uint32_t, blocks->count),
                   .curves = SB_NEW(scratch, const sb_curve *, blocks->count)};
    c.prelude = c.batch;
    c.mask = constant(&c, 1);
    if (c.block.group != SB_NONE)
        compile_timer(&c, names.numbers);
    for (uint32_t d = c.block.first; d < c.block.end; d++)
        compile_driver(&c, d, &names);
    if (c.prelude.code.count)
        SB_PUSH(model->arena, &model->batches->all, c.prelude);
    SB_PUSH(model->arena, &model->batches->all, c.batch);
}
