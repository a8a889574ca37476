// A model: one asset of a valid scene with its placements expanded, names turned into slots, and state laid out.
// This is what the toolkit and the player see beyond simbake/runtime.h.
#pragma once

#include "base/map.h"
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

// What is worked out once for an asset, however often it is placed.
typedef struct sb_program {
    const sb_asset *asset;
    sb_map signal_names, node_names, placement_names;
    sb_indices inputs;  // inputs and sockets, each after those that it follows
    sb_indices watches; // signals of that kind
    uint32_t distance;  // the input that measures the camera's distance, or SB_NONE
    bool measures;      // some input has a measure

    // The drivers of node n are node_drivers[i] for first_node_driver[n] <= i < first_node_driver[n + 1].
    uint32_t *first_node_driver, *node_drivers;
    bool *node_moves;  // in the asset's space: it or an ancestor has a driver that moves it, or faces the camera
    uint32_t *dampers; // for each driver, its number among the damped ones
    uint32_t damper_count;
    uint32_t *group_end; // for each group, the driver after its last

    uint32_t *node_group; // for each node, the group whose state driver is on it, or SB_NONE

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
    uint32_t anchor;      // the model's node that it stands on, or SB_NONE
    uint32_t first_child; // the unit of its placement 0; the others follow
    uint32_t first_node, first_signal, first_driver, first_group, first_damper, first_emitter;
    size_t machine_offset;
    bool moves; // its anchor does
} sb_unit;

struct sb_model {
    sb_arena *arena;
    const sb_scene *scene;
    SB_ARRAY(sb_unit) units; // parents first
    SB_ARRAY(sb_input) inputs;
    sb_map open_families; // by bare name: those whose members some formula picks at run time
    uint32_t node_count, signal_count, driver_count, group_count, damper_count, emitter_count;
    size_t machine_bytes;
    bool has_machines;
    bool measures_moving; // some input wants the camera's place from an origin that moves
};

// The model lives in a child of `arena`, and borrows `scene`, which is valid and may not change meanwhile.
// Returns NULL, with the reason in `diags`, if the asset expands past a limit.
sb_model *sb_model_new(sb_arena *arena, const sb_scene *scene, uint32_t asset, sb_diags *diags);

// The unit that a signal of the model belongs to.
uint32_t sb_model_unit_of_signal(const sb_model *model, uint32_t signal);
const sb_signal *sb_model_signal(const sb_model *model, uint32_t signal);
// The unit that a node of the model belongs to.
uint32_t sb_model_unit_of(const sb_model *model, uint32_t node);
const sb_node *sb_model_node(const sb_model *model, uint32_t node);
// Its parent, across placements; or SB_NONE.
uint32_t sb_model_parent(const sb_model *model, uint32_t node);
// The model's number for a signal that some asset declares, named from within `unit`; or SB_NONE.
uint32_t sb_model_find_signal(const sb_model *model, uint32_t unit, sb_str name);

// Splits `speed[-1]` into its bare name and index. Returns false for any other form.
bool sb_split_member(sb_str name, sb_str *family, int32_t *member);

// ---- Looking inside an instance. Nodes, signals, drivers and groups are the model's.

const sb_model *sb_instance_model(const sb_instance *instance);
// A step that also says what `elapsed` then is, so that no rounding builds up.
void sb_instance_step_to(sb_instance *instance, double elapsed_s, double delta_s);
double sb_instance_elapsed(const sb_instance *instance);

// For each driver, its formula's last result; and the same as it acts on the node, after any damper.
const double *sb_instance_values(const sb_instance *instance);
const double *sb_instance_shown(const sb_instance *instance);
// The state that a group shows, or -1.
int32_t sb_instance_state(const sb_instance *instance, uint32_t group);
// Whether a node's own state, drivers and range show it, whatever its ancestors do.
bool sb_instance_shows(sb_instance *instance, uint32_t node);
// A node's transform in its parent's space, before any facing.
sb_affine sb_instance_local(const sb_instance *instance, uint32_t node);
// Whether sb_instance_set() would take this slot.
bool sb_instance_is_input(const sb_instance *instance, uint32_t slot);
// Whether the host or a binding gives this signal its value.
bool sb_instance_is_set(const sb_instance *instance, uint32_t slot);

// For playing a source's own clips: with the machines stopped, variables keep what they are given.
void sb_instance_stop_machines(sb_instance *instance);
void sb_instance_force(sb_instance *instance, uint32_t slot, double value);
// From now on only these units are stepped, and the others freeze. They are in order, and borrowed.
void sb_instance_focus(sb_instance *instance, const sb_indices *units);
