// Batches: many tasks whose formulas have one shape, run side by side with vector instructions.
//
// Each copy of a task is a lane, and each number that the tasks keep is a column of the instance's cells. An
// instruction works through whole columns, so the cost of interpreting it is shared. step.c can run any task on its
// own over the same cells, with the same result to the last bit.
#pragma once

#include "instance.h"

enum {
    SB_PACK_LANES = 8,
    SB_STRETCH_PACKS = 24, // of a register: a batch runs in stretches so short that these stay in the nearest cache
    SB_BATCH_DEPTH = 20,   // a formula that keeps more operands waiting is not batched
};

// Columns are whole packs long. Lanes past the last repeat its numbers.
typedef struct sb_pack {
    double lane[SB_PACK_LANES];
} sb_pack;

static inline uint32_t sb_whole_packs(uint32_t lanes) {
    return (lanes + SB_PACK_LANES - 1) / SB_PACK_LANES * SB_PACK_LANES;
}

// Where an operand is. The first two hold one pack, which serves for all lanes.
typedef enum sb_place {
    SB_IN_CONSTANT,
    SB_IN_UNIFORM, // a register for what is the same in every lane
    SB_IN_CONSTANT_COLUMN,
    SB_IN_CELLS,
    SB_IN_REGISTER,
    SB_PLACE_COUNT
} sb_place;

typedef struct sb_operand {
    uint32_t place : 3;
    uint32_t pack : 29; // the first
} sb_operand;

// Registers below SB_BATCH_DEPTH are the formula's stack.
enum { SB_REGISTER_MASK = SB_BATCH_DEPTH, SB_REGISTER_DELTA, SB_REGISTER_UPDATES, SB_REGISTER_COUNT };
enum { SB_UNIFORM_DELTA = SB_BATCH_DEPTH, SB_UNIFORM_ALL_DUE, SB_UNIFORM_COUNT };

// An instruction's code is a pure operation, SB_OP_CURVE, or one of these. A mask is 0 in the lanes to leave alone.
enum {
    SB_DO_SPREAD = SB_OP_COUNT, // out = the formula `ops`, which is the same in every lane
    SB_DO_KEEP,                 // out = a, made finite, under the mask b
    SB_DO_PICK,                 // out = the state that a picks among c, under the mask b
    SB_DO_DAMP,                 // out = a, through the damper of the leader's `driver` over c seconds, under the mask b
    SB_DO_STOP_UNLESS,          // the rest is not needed if the mask a leaves every lane alone
};

typedef struct sb_instruction {
    uint32_t code;
    sb_operand out, a, b, c;
    union {
        uint32_t op_count;
        uint32_t driver;
        uint32_t curve_step; // 1 if each lane has its own curve, 0 if one serves for all
    };
    union {
        sb_op *ops;
        const sb_curve **curves;
    };
} sb_instruction;

typedef struct sb_batch {
    const sb_unit *leader; // of lane 0
    uint32_t lanes;
    SB_ARRAY(sb_instruction) code;
} sb_batch;

// Signals that are copied to a column before the batches run.
typedef struct sb_gather {
    uint32_t cell;
    sb_indices slots;
} sb_gather;

typedef struct sb_batches {
    SB_ARRAY(sb_batch) all;
    SB_ARRAY(sb_gather) gathers;
    SB_ARRAY(sb_pack) constants;
} sb_batches;

// ---- Making them

// One task, in every copy of its asset.
typedef struct sb_member_task {
    sb_program *program;
    sb_task task;
} sb_member_task;
typedef SB_ARRAY(sb_member_task) sb_like_tasks;

typedef struct sb_batch_compiler {
    sb_model *model;
    sb_map numbers;          // to the pack of constants that holds it
    sb_map gathers;          // from a signal of each task, to the cell where the column begins
    sb_map results;          // from an operation on inputs, to its place in the array below
    sb_indices result_cells; // where its column begins, once it has come up twice
    uint64_t result_room;    // cells that such columns may still take, which keeps an instance in proportion
} sb_batch_compiler;

// Adds a batch to the model. The tasks have their cells already, one after another in each column.
void sb_batch_compile(sb_batch_compiler *shared, const sb_like_tasks *tasks, uint32_t lanes);

// ---- Running them

// Whether this processor has the instructions that sb_batches_run() was compiled for.
bool sb_batches_can_run(void);
// `scope` has the step's time, delta and number.
void sb_batches_run(sb_instance *instance, const sb_scope *scope);
