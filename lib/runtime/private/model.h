// A model: one asset of a valid scene with its placements expanded, names turned into slots, and state laid out.
#pragma once

#include "base/map.h"
#include "runtime/expanded.h"
#include "runtime/machine.h"

typedef struct sb_ready_machine {
    const sb_machine_type *type;
    const void *data;
    size_t offset; // of its state, within its unit's
} sb_ready_machine;

// How an input of a placed asset is fed.
typedef struct sb_link {
    const sb_formula *binding; // or NULL
    uint32_t parent_signal;    // or SB_NONE
} sb_link;

// Drivers that run together: a group, or one driver that is in none.
typedef struct sb_task {
    uint32_t first, end;
    uint32_t group;      // or SB_NONE
    bool counts_updates; // some formula reads how many there were
} sb_task;
typedef SB_ARRAY(sb_task) sb_tasks;

// What drivers and groups keep between steps lies in the instance's cells. These say where for an asset's first copy;
// the cells of its other copies follow each directly.
typedef struct sb_driver_cells {
    uint32_t value, shown; // may be one
    uint32_t damper;       // among the instance's dampers, or SB_NONE
} sb_driver_cells;

typedef struct sb_group_cells {
    uint32_t waited_s, updates, state;
} sb_group_cells;

// What is worked out once for an asset, however often a model places it.
typedef struct sb_program {
    const sb_asset *asset;
    sb_indices copies; // the units that it is
    sb_map signal_names, node_names, placement_names;
    sb_indices inputs;  // inputs and parameters, each after those that it follows
    sb_indices watches; // signals of that kind
    uint32_t distance;  // the input that measures the camera's distance, or SB_NONE
    bool measures;      // some input has a measure

    // Each node's drivers as a linked list, in the asset's order. SB_NONE ends it.
    uint32_t *node_driver, *next_driver;
    uint32_t *node_group;    // for each node, the group whose state driver is on it, or SB_NONE
    struct sb_joint *joints; // for each node
    sb_indices turn_cells;   // the angles of their turns about x, y or z, in order

    sb_tasks tasks;
    sb_tasks lone_tasks; // those that are in no batch
    sb_driver_cells *driver_cells;
    sb_group_cells *group_cells;

    sb_map members;        // a family and an index, to the signal
    const sb_link **links; // for each placement

    sb_ready_machine *machines;
    size_t machine_bytes;
} sb_program;

SB_NEVER_NULL sb_program *sb_program_new(sb_arena *arena, const sb_scene *scene, uint32_t asset);

// One copy of an asset: the model's own, or a placement at any depth.
// Its node n is the model's node first_node + n; signals, drivers and the rest are numbered likewise.
typedef struct sb_unit {
    const sb_program *program;
    const sb_placement *placement; // NULL in unit 0, like `links`
    const sb_link *links;          // one for each signal
    const uint32_t *watched;       // for each of the program's watches, the model's signal or SB_NONE
    uint32_t parent;
    uint32_t copy;        // its place among the program's
    uint32_t anchor;      // the model's node that it stands on, or SB_NONE
    uint32_t anchor_pose; // and where the instance keeps that node's pose
    uint32_t first_child; // the unit of its placement 0; the others follow
    uint32_t first_node, first_signal, first_driver, first_group, first_emitter;
    size_t machine_offset;
    uint8_t changes; // what drivers can do to its anchor, as for a joint
} sb_unit;

struct sb_model {
    sb_arena *arena;
    const sb_scene *scene;
    SB_ARRAY(sb_unit) units; // parents first
    sb_inputs inputs;
    sb_map open_families; // by bare name: those whose members some formula picks at run time
    uint32_t node_count, signal_count, driver_count, group_count, emitter_count;
    uint64_t cell_count, damper_count;
    bool *is_input; // for each signal: an input or a parameter
    struct sb_batches *batches;
    bool runs_batches; // there are some, and the processor can
    size_t machine_bytes;
    bool has_machines;
    bool is_crowd;        // unit 0 passes down only what the host has set, so that each copy plays as it would alone
    bool measures;        // some input wants the camera's place
    bool measures_moving; // some input wants the camera's place from an origin that moves
};

// The unit that a node of the model belongs to.
uint32_t sb_model_unit_of(const sb_model *model, uint32_t node);
// The model's number for a signal that some asset declares, named from within `unit`; or SB_NONE.
uint32_t sb_model_find_signal(const sb_model *model, uint32_t unit, sb_str name);
