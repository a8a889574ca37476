// Batches: many blocks whose formulas have one shape, run side by side with vector instructions.
//
// Each copy of a block is a lane, and each number that the blocks keep is a column of the instance's state slots. An
// instruction works through whole columns, so the cost of interpreting it is shared. step.c can run any block on its
// own over the same state slots, with the same result to the last bit.
#pragma once

#include "instance.h"

enum {
    SB_PACK_LANES = 8,
    SB_STRIP_PACKS = 24, // in a register. A batch runs in strips of this length, so that registers stay in the cache
    SB_BATCH_DEPTH = 20, // a formula that needs a deeper stack is not batched
};

// One SIMD vector. Columns are whole packs long. Lanes past the last repeat its numbers.
typedef struct sb_pack {
    double lane[SB_PACK_LANES];
} sb_pack;

static inline uint32_t sb_whole_packs(uint32_t lanes) {
    return (lanes + SB_PACK_LANES - 1) / SB_PACK_LANES * SB_PACK_LANES;
}

// Where an operand is stored. The first two spaces hold one pack, which is shared by all lanes.
typedef enum sb_operand_space {
    SB_IN_CONSTANT,
    SB_IN_UNIFORM, // a register for what is the same in every lane
    SB_IN_CONSTANT_COLUMN,
    SB_IN_STATE,
    SB_IN_REGISTER,
    SB_SPACE_COUNT
} sb_operand_space;

typedef struct sb_operand {
    uint32_t space : 3;
    uint32_t pack : 29; // the index of the operand's first pack
} sb_operand;

// Registers below SB_BATCH_DEPTH are the formula's stack.
enum { SB_REGISTER_MASK = SB_BATCH_DEPTH, SB_REGISTER_DELTA, SB_REGISTER_UPDATES, SB_REGISTER_COUNT };
enum { SB_UNIFORM_DELTA = SB_BATCH_DEPTH, SB_UNIFORM_ALL_DUE, SB_UNIFORM_COUNT };

// An instruction's code is a pure operation, SB_OP_CURVE, or one of these. A mask is 0 in the lanes to leave alone.
enum {
    SB_DO_BROADCAST = SB_OP_COUNT, // out = the formula `ops`, which is the same in every lane
    SB_DO_STORE,                   // out = a, made finite, under the mask b
    SB_DO_PICK,                    // out = the state that a picks among c, under the mask b
    SB_DO_DAMP,        // out = a, through the damper of the leader's `driver` over c seconds, under the mask b
    SB_DO_STOP_UNLESS, // skips the remaining instructions if the mask a is 0 in every lane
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
    const sb_asset_instance *leader; // the asset instance in lane 0
    uint32_t lanes;
    SB_ARRAY(sb_instruction) code;
} sb_batch;

// Signals that are copied to a column before the batches run.
typedef struct sb_gather {
    uint32_t state_slot;
    sb_indices slots;
} sb_gather;

typedef struct sb_batches {
    SB_ARRAY(sb_batch) all;
    SB_ARRAY(sb_gather) gathers;
    SB_ARRAY(sb_pack) constants;
} sb_batches;

// ---- Compiling batches

// One block, in every copy of its asset.
typedef struct sb_asset_block {
    sb_compiled_asset *compiled;
    sb_driver_block block;
} sb_asset_block;
typedef SB_ARRAY(sb_asset_block) sb_similar_blocks;

typedef struct sb_batch_compiler {
    sb_model *model;
    sb_map numbers;          // from a number to the pack of constants that holds it
    sb_map gathers;          // from a signal of each block, to the state slot where the column begins
    sb_map results;          // from an operation on inputs to its index in `result_slots`
    sb_indices result_slots; // where each result's column begins, once the operation has occurred twice
    uint64_t result_room;    // state slots that such columns may still take, which keeps an instance in proportion
} sb_batch_compiler;

// Adds a batch to the model. The blocks have their state slots already, one after another in each column.
void sb_batch_compile(sb_batch_compiler *shared, const sb_similar_blocks *blocks, uint32_t lanes);

// ---- Running batches

// Whether this processor has the instructions that sb_batches_run() was compiled for.
bool sb_batches_can_run(void);
// `scope` has the step's time, delta and number.
void sb_batches_run(sb_instance *instance, const sb_scope *scope);
