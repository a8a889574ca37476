// Decides which blocks run in batches, and gives every block its state slots.
#include "private/batch.h"

enum {
    FEWEST_LANES = 4,       // with fewer, blocks are quicker one by one
    RESULTS_PER_DRIVER = 4, // state slots allowed for the results of common subexpressions
    LANES_OF_ITS_OWN = 32   // a block with this many copies joins no other, so that its numbers are alike in all lanes
};

uint32_t sb_model_add_state_slots(sb_model *model, uint32_t count) {
    model->state_slot_count += count;
    return (uint32_t)(model->state_slot_count - count); // a model that has more is refused for its size
}

// ---- State slots

// Hands out columns of `lanes` state slots. `next` is where one block's first copy lies in the next column.
typedef struct columns {
    uint32_t next, lanes;
    uint32_t next_damper;
} columns;

static uint32_t take_column(columns *c) {
    c->next += c->lanes;
    return c->next - c->lanes;
}

static bool is_damped(const sb_driver *driver) {
    return driver->damper.frequency_rad_s > 0;
}

// Whether the value that acts on the node can differ from the formula's last result. If not, one state slot holds both.
static bool shows_another_value(const sb_driver *driver) {
    return is_damped(driver) || sb_channels[driver->channel].neutral != 0;
}

// Assigns a block's columns in the order of their use and with no gaps, so that a batch reads memory straight through.
// Returns where they end.
static columns assign_slots(sb_compiled_asset *compiled, sb_driver_block block, columns c) {
    if (block.group != SB_NONE && compiled->asset->groups.at[block.group].refresh_s > 0)
        compiled->group_slots[block.group].waited_s = take_column(&c);
    if (block.group != SB_NONE && block.counts_updates)
        compiled->group_slots[block.group].updates = take_column(&c);
    for (uint32_t d = block.first; d < block.end; d++) {
        const sb_driver *driver = &compiled->asset->drivers.at[d];
        sb_driver_slots *state_slots = &compiled->driver_slots[d];
        state_slots->value = take_column(&c);
        state_slots->shown = shows_another_value(driver) ? take_column(&c) : state_slots->value;
        state_slots->damper = is_damped(driver) ? c.next_damper : SB_NONE;
        c.next_damper += is_damped(driver) ? c.lanes : 0;
        if (driver->channel == SB_CHANNEL_STATE)
            compiled->group_slots[block.group].state = take_column(&c);
    }
    return c;
}

// The blocks share columns that are `lanes` long, each taking as many lanes as it has copies.
static void lay_out(sb_model *model, const sb_asset_block *blocks, uint32_t count, uint32_t lanes) {
    columns first = {.next = (uint32_t)model->state_slot_count,
                     .lanes = lanes,
                     .next_damper = (uint32_t)model->damper_count},
            at = first;
    columns end = assign_slots(blocks->compiled, blocks->block, at);
    for (uint32_t i = 1; i < count; i++) {
        at.next += blocks[i - 1].compiled->copies.count;
        at.next_damper += blocks[i - 1].compiled->copies.count;
        assign_slots(blocks[i].compiled, blocks[i].block, at);
    }
    model->state_slot_count += end.next - first.next;
    model->damper_count += end.next_damper - first.next_damper;
}

// ---- Finding similar blocks

typedef struct family {
    sb_similar_blocks blocks;
    uint32_t lanes;
} family;

typedef struct scheduler {
    sb_arena *scratch;
    sb_map shapes; // to a family
    SB_ARRAY(family) families;
    sb_bytes shape;
} scheduler;

static void add_to_shape(scheduler *s, const void *bytes, size_t size) {
    memcpy(SB_EXTEND(s->scratch, &s->shape, size), bytes, size);
}

// Batches run at the end of the step, in any order. So a block can be batched only if nothing reads what it writes, and
// nothing that it reads is written after its turn. `written_until` has the driver after each signal's last writer.
static bool find_shape(scheduler *s, const sb_asset *asset, sb_driver_block block, const uint32_t *written_until) {
    uint8_t timer = block.group == SB_NONE ? 0 : asset->groups.at[block.group].refresh_s > 0 ? 1 : 2;
    s->shape.count = 0;
    add_to_shape(s, &timer, 1);
    for (uint32_t d = block.first; d < block.end; d++) {
        const sb_driver *driver = &asset->drivers.at[d];
        uint8_t kind[] = {SB_OP_COUNT, driver->channel == SB_CHANNEL_STATE, shows_another_value(driver)};
        add_to_shape(s, kind, sizeof kind);
        add_to_shape(s, &driver->damper, sizeof driver->damper);
        uint32_t depth = 0;
        SB_EACH (const sb_op, op, driver->formula) {
            uint8_t code = (uint8_t)op->code;
            add_to_shape(s, &code, 1);
            depth = depth + 1 - sb_op_operands(op->code);
            if (depth > SB_BATCH_DEPTH || code == SB_OP_MEMBER || code == SB_OP_RANDOM || code == SB_OP_RANDOM_ONCE ||
                (code == SB_OP_SIGNAL && written_until[op->index] > d))
                return false;
        }
        if (driver->channel == SB_CHANNEL_SIGNAL)
            return false;
    }
    return true;
}

static void join_family(scheduler *s, sb_compiled_asset *compiled, sb_driver_block block) {
    uint32_t index = SB_NONE, *slot = &index;
    if (compiled->copies.count < LANES_OF_ITS_OWN)
        slot = sb_map_slot(&s->shapes, (sb_str){(const char *)s->shape.at, s->shape.count});
    if (*slot == SB_NONE)
        *slot = SB_PUSH(s->scratch, &s->families, (family){0});
    family *f = &s->families.at[*slot];
    SB_PUSH(s->scratch, &f->blocks, (sb_asset_block){.compiled = compiled, .block = block});
    f->lanes += compiled->copies.count;
}

static void leave_unbatched(sb_model *model, sb_asset_block member) {
    lay_out(model, &member, 1, member.compiled->copies.count);
    SB_PUSH(model->arena, &member.compiled->unbatched_blocks, member.block);
}

static void sort_blocks(scheduler *s, sb_model *model, sb_compiled_asset *compiled) {
    const sb_asset *asset = compiled->asset;
    uint32_t *written_until = SB_NEW(s->scratch, uint32_t, asset->signals.count);
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        if (asset->drivers.at[d].channel == SB_CHANNEL_SIGNAL)
            written_until[asset->drivers.at[d].signal] = d + 1;
    SB_EACH (const sb_driver_block, block, compiled->blocks) {
        if (find_shape(s, asset, *block, written_until))
            join_family(s, compiled, *block);
        else
            leave_unbatched(model, (sb_asset_block){.compiled = compiled, .block = *block});
    }
}

void sb_model_schedule(sb_model *model, sb_compiled_asset **compiled_assets, uint32_t count) {
    sb_arena *scratch = sb_arena_child(model->arena);
    scheduler s = {.scratch = scratch, .shapes = {.arena = scratch}};
    model->state_slot_count = model->placed.count; // zeros, which stand for the state slots that a group has no use for
    for (uint32_t i = 0; i < count; i++)
        if (compiled_assets[i])
            sort_blocks(&s, model, compiled_assets[i]);

    sb_batch_compiler compiler = {
        .model = model, .numbers.arena = scratch, .gathers.arena = scratch, .results.arena = scratch};
    compiler.result_room = (uint64_t)model->driver_count * RESULTS_PER_DRIVER;
    model->batches = SB_NEW(model->arena, sb_batches, 1);
    SB_EACH (const family, f, s.families) {
        if (f->lanes < FEWEST_LANES) {
            SB_EACH (const sb_asset_block, member, f->blocks)
                leave_unbatched(model, *member);
            continue;
        }
        model->state_slot_count += -model->state_slot_count % SB_PACK_LANES;
        lay_out(model, f->blocks.at, f->blocks.count, sb_whole_packs(f->lanes));
        sb_batch_compile(&compiler, &f->blocks, f->lanes);
    }
    model->runs_batches = model->batches->all.count && sb_batches_can_run();
    sb_arena_free(scratch);
}
