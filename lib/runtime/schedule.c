// Decides which tasks run in batches, and gives every task its cells.
#include "private/batch.h"

enum {
    FEWEST_LANES = 4,       // with fewer, tasks are quicker one by one
    RESULTS_PER_DRIVER = 4, // cells for what batches work out once for all
    LANES_OF_ITS_OWN = 32   // a task with this many copies joins no other, so that its numbers are alike in all lanes
};

uint32_t sb_model_add_cells(sb_model *model, uint32_t count) {
    model->cell_count += count;
    return (uint32_t)(model->cell_count - count); // a model that has more is refused for its size
}

// ---- Cells

// The next of `lanes`-long columns, in which this task's copies begin at `lane`.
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

// Otherwise what acts on the node is always the formula's last result, and one cell holds both.
static bool shows_another_value(const sb_driver *driver) {
    return is_damped(driver) || sb_channels[driver->channel].neutral != 0;
}

// In the order of their use, with no gaps, so that a batch reads memory straight through. Returns where they end.
static columns give_cells(sb_program *program, sb_task task, columns c) {
    if (task.group != SB_NONE && program->asset->groups.at[task.group].refresh_s > 0)
        program->group_cells[task.group].waited_s = take_column(&c);
    if (task.group != SB_NONE && task.counts_updates)
        program->group_cells[task.group].updates = take_column(&c);
    for (uint32_t d = task.first; d < task.end; d++) {
        const sb_driver *driver = &program->asset->drivers.at[d];
        sb_driver_cells *cells = &program->driver_cells[d];
        cells->value = take_column(&c);
        cells->shown = shows_another_value(driver) ? take_column(&c) : cells->value;
        cells->damper = is_damped(driver) ? c.next_damper : SB_NONE;
        c.next_damper += is_damped(driver) ? c.lanes : 0;
        if (driver->channel == SB_CHANNEL_STATE)
            program->group_cells[task.group].state = take_column(&c);
    }
    return c;
}

// The tasks share columns that are `lanes` long, each taking as many lanes as it has copies.
static void lay_out(sb_model *model, const sb_member_task *tasks, uint32_t count, uint32_t lanes) {
    columns first = {(uint32_t)model->cell_count, lanes, (uint32_t)model->damper_count}, at = first;
    columns end = give_cells(tasks->program, tasks->task, at);
    for (uint32_t i = 1; i < count; i++) {
        at.next += tasks[i - 1].program->copies.count;
        at.next_damper += tasks[i - 1].program->copies.count;
        give_cells(tasks[i].program, tasks[i].task, at);
    }
    model->cell_count += end.next - first.next;
    model->damper_count += end.next_damper - first.next_damper;
}

// ---- Finding like tasks

typedef struct family {
    sb_like_tasks tasks;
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

// Batches run at the end of the step, in any order. So a task is fit for one only if nothing reads what it writes,
// and nothing that it reads is written after its turn. `written_until` has the driver after each signal's last writer.
static bool find_shape(scheduler *s, const sb_asset *asset, sb_task task, const uint32_t *written_until) {
    uint8_t timer = task.group == SB_NONE ? 0 : asset->groups.at[task.group].refresh_s > 0 ? 1 : 2;
    s->shape.count = 0;
    add_to_shape(s, &timer, 1);
    for (uint32_t d = task.first; d < task.end; d++) {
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

static void join_family(scheduler *s, sb_program *program, sb_task task) {
    uint32_t index = SB_NONE, *slot = &index;
    if (program->copies.count < LANES_OF_ITS_OWN)
        slot = sb_map_slot(&s->shapes, (sb_str){(const char *)s->shape.at, s->shape.count});
    if (*slot == SB_NONE)
        *slot = SB_PUSH(s->scratch, &s->families, (family){0});
    family *f = &s->families.at[*slot];
    SB_PUSH(s->scratch, &f->tasks, (sb_member_task){program, task});
    f->lanes += program->copies.count;
}

static void leave_alone(sb_model *model, sb_member_task member) {
    lay_out(model, &member, 1, member.program->copies.count);
    SB_PUSH(model->arena, &member.program->lone_tasks, member.task);
}

static void sort_tasks(scheduler *s, sb_model *model, sb_program *program) {
    const sb_asset *asset = program->asset;
    uint32_t *written_until = SB_NEW(s->scratch, uint32_t, asset->signals.count);
    for (uint32_t d = 0; d < asset->drivers.count; d++)
        if (asset->drivers.at[d].channel == SB_CHANNEL_SIGNAL)
            written_until[asset->drivers.at[d].signal] = d + 1;
    SB_EACH (const sb_task, task, program->tasks) {
        if (find_shape(s, asset, *task, written_until))
            join_family(s, program, *task);
        else
            leave_alone(model, (sb_member_task){program, *task});
    }
}

void sb_model_schedule(sb_model *model, sb_program **programs, uint32_t count) {
    sb_arena *scratch = sb_arena_child(model->arena);
    scheduler s = {.scratch = scratch, .shapes = {.arena = scratch}};
    model->cell_count = model->units.count; // zeros, which stand for the cells that a group has no use for
    for (uint32_t i = 0; i < count; i++)
        if (programs[i])
            sort_tasks(&s, model, programs[i]);

    sb_batch_compiler compiler = {model, {.arena = scratch}, {.arena = scratch}, {.arena = scratch}};
    compiler.result_room = (uint64_t)model->driver_count * RESULTS_PER_DRIVER;
    model->batches = SB_NEW(model->arena, sb_batches, 1);
    SB_EACH (const family, f, s.families) {
        if (f->lanes < FEWEST_LANES) {
            SB_EACH (const sb_member_task, member, f->tasks)
                leave_alone(model, *member);
            continue;
        }
        model->cell_count += -model->cell_count % SB_PACK_LANES;
        lay_out(model, f->tasks.at, f->tasks.count, sb_whole_packs(f->lanes));
        sb_batch_compile(&compiler, &f->tasks, f->lanes);
    }
    model->runs_batches = model->batches->all.count && sb_batches_can_run();
    sb_arena_free(scratch);
}
