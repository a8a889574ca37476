// A model: one asset of a valid scene with its placements expanded, names turned into slots, and state laid out.
#pragma once

#include "base/map.h"
#include "runtime/expanded.h"
#include "runtime/machine.h"

typedef struct sb_prepared_machine {
    const sb_machine_type *type;
    const void *data;
    size_t offset; // of its state, within its asset instance's
} sb_prepared_machine;

// How an input of a placed asset is fed.
typedef struct sb_link {
    const sb_formula *binding; // or NULL
    uint32_t parent_signal;    // or SB_NONE
} sb_link;

// Drivers that run together: a group, or one driver that is in none.
typedef struct sb_driver_block {
    uint32_t first, end;
    uint32_t group;      // or SB_NONE
    bool counts_updates; // some formula reads SB_OP_UPDATES
} sb_driver_block;
typedef SB_ARRAY(sb_driver_block) sb_driver_blocks;

// A state slot is one number that an instance keeps between steps. These give the slots of an asset's first copy; those
// of its other copies follow each directly.
typedef struct sb_driver_slots {
    uint32_t value, shown; // before and after the damper; they may be the same slot
    uint32_t damper;       // among the instance's dampers, or SB_NONE
} sb_driver_slots;

typedef struct sb_group_slots {
    uint32_t waited_s, updates, state;
} sb_group_slots;

// What is worked out once for an asset, however often a model places it.
typedef struct sb_compiled_asset {
    const sb_asset *asset;
    sb_indices copies; // the ids of its asset instances
    sb_map signal_names, node_names, placement_names;
    sb_indices inputs;  // inputs and parameters, each after those that it follows
    sb_indices watches; // its SB_SIGNAL_WATCH signals
    uint32_t distance;  // the input that measures the camera's distance, or SB_NONE
    bool measures;      // some input has a measure

    // Each node's drivers as a linked list, in the asset's order. SB_NONE ends it.
    uint32_t *node_driver, *next_driver;
    uint32_t *node_group;          // for each node, the group whose state driver is on it, or SB_NONE
    struct sb_runtime_node *nodes; // for each node

    sb_driver_blocks blocks;
    sb_driver_blocks unbatched_blocks; // those that are in no batch
    sb_driver_slots *driver_slots;
    sb_group_slots *group_slots;

    sb_map members;        // a family and an index, to the signal
    const sb_link **links; // for each placement

    sb_prepared_machine *machines;
    size_t machine_bytes;
} sb_compiled_asset;

SB_NEVER_NULL sb_compiled_asset *sb_compile_asset(sb_arena *arena, const sb_scene *scene, uint32_t asset);

// One use of an asset: the model's own, or a placement at any depth. Other layers see it as an sb_placed_asset. Its
// node n is the model's node first_node + n; signals, drivers and the rest are numbered likewise.
typedef struct sb_asset_instance {
    const sb_compiled_asset *compiled;
    const sb_placement *placement; // NULL for the model's own asset, like `links`
    const sb_link *links;          // one for each signal
    const uint32_t *watched;       // for each of the compiled asset's watches, the model's signal or SB_NONE
    uint32_t parent;
    uint32_t copy;        // its index in the compiled asset's `copies`
    uint32_t anchor;      // the model's node that it stands on, or SB_NONE
    uint32_t anchor_pose; // the index of that node's pose in the instance
    uint32_t first_child; // the asset instance of its placement 0; the others follow
    uint32_t first_node, first_signal, first_driver, first_group, first_emitter;
    uint32_t seed_offset; // its id; or in a world, the id that it has in the whole model
    size_t machine_offset;
    bool sleeps;     // see model_cells.h
    uint8_t changes; // SB_CHANGES_ bits: what drivers can do to its anchor
} sb_asset_instance;

struct sb_model {
    sb_arena *arena;
    const sb_scene *scene;
    SB_ARRAY(sb_asset_instance) placed; // parents first
    sb_inputs inputs;
    sb_map open_families; // by bare name: the families that some formula indexes at run time
    uint32_t node_count, signal_count, driver_count, group_count, emitter_count;
    uint64_t state_slot_count, damper_count;
    bool *is_input; // for each signal: an input or a parameter
    uint32_t *node_owners;
    struct sb_batches *batches;
    struct sb_model_cells *cells; // or NULL
    bool runs_batches;            // there are batches, and the processor can run them
    size_t machine_bytes;
    bool has_machines;
    bool is_crowd; // asset instance 0 passes down only what the host has set, so that each copy plays as it would alone
    bool measures; // some input wants the camera's place
    bool measures_moving; // some input measures the camera from an origin that moves
};

// As sb_model_new(), and with the cells of model_cells.h.
sb_model *sb_model_with_cells(sb_arena *arena, const sb_scene *scene, uint32_t asset, uint32_t prototype_count,
                              sb_diags *diags);

// The asset instance that a node of the model belongs to.
static inline uint32_t sb_model_node_owner(const sb_model *model, uint32_t node) {
    return model->node_owners[node];
}

// The model's number for a signal that some asset declares, named from within `placed`; or SB_NONE.
uint32_t sb_model_find_signal(const sb_model *model, uint32_t placed, sb_str name);
