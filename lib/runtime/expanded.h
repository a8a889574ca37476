// What the toolkit and the player see of a model beyond simbake/runtime.h: its assets, nodes and drivers with every
// placement expanded, and their values in an instance. How the runtime stores these is private to it.
//
//     for (sb_placed_node at = {0}; sb_model_next_node(model, &at);)
//         for (const sb_driver *driver = NULL; sb_node_next_driver(&at, &driver);)
//             use(at.node, driver, sb_instance_shown(instance, &at.owner, driver));
//
// An *index* counts within one asset, as in scene.h. An *id* counts over the whole model, and a signal's id is called
// its *slot*. Ids lie below the counts of sb_model_count(), so they can index a caller's table, and a parent's id is
// below its children's. They promise nothing else: ask for each one, and do no arithmetic on them.
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "scene/scene.h"

// ---- The model

// The model lives in a child of `arena`, and borrows `scene`, which is valid and may not change meanwhile.
// Returns NULL, with the reason in `diags`, if the asset expands past a limit.
sb_model *sb_model_new(sb_arena *arena, const sb_scene *scene, uint32_t asset, sb_diags *diags);

// For the public functions: runs `make` under sb_guard() in a new arena, which the model then owns with its scene.
typedef sb_model *sb_model_maker(sb_arena *arena, const void *context, sb_diags *diags);
sb_model *sb_model_make(sb_model_maker *make, const void *context, const char *file, sb_diags *diags);

const sb_scene *sb_model_scene(const sb_model *model);
// The asset that the model was made of. The slot of each of its signals is the signal's index.
const sb_asset *sb_model_asset(const sb_model *model);

typedef struct sb_model_counts {
    uint32_t placed_assets, nodes, signals, drivers, groups, emitters;
} sb_model_counts;
sb_model_counts sb_model_count(const sb_model *model);

typedef SB_ARRAY(sb_input) sb_inputs;
// All that sb_model_input() gives.
const sb_inputs *sb_model_inputs(const sb_model *model);
// The slot of the input that stands for the camera's distance, or SB_NONE.
uint32_t sb_model_distance_slot(const sb_model *model);
bool sb_model_has_machines(const sb_model *model);
// Whether an input of any placed asset follows the camera's position.
bool sb_model_measures_camera(const sb_model *model);

// ---- Placed assets

// One use of an asset in a model: the model's own asset, or a placement at any depth. It is a plain value, and holds
// for as long as the model does.
typedef struct sb_placed_asset {
    const sb_model *model;
    const sb_asset *asset;
    const sb_placement *placement; // NULL for the model's own asset
    uint32_t id;                   // 0 for the model's own asset; the same as sb_draw.placement
    uint32_t parent;               // the id of the placed asset that places it, or SB_NONE
    uint32_t anchor;               // the id of the node that it stands on, or SB_NONE
} sb_placed_asset;

sb_placed_asset sb_model_placed_asset(const sb_model *model, uint32_t id);
// Start from {0}. Parents come first.
bool sb_model_next_asset(const sb_model *model, sb_placed_asset *placed);

// From an item of `placed->asset` to its id.
uint32_t sb_node_id(const sb_placed_asset *placed, uint32_t node);
uint32_t sb_group_id(const sb_placed_asset *placed, uint32_t group);
uint32_t sb_driver_id(const sb_placed_asset *placed, const sb_driver *driver);
uint32_t sb_signal_slot(const sb_placed_asset *placed, uint32_t signal);

// ---- Nodes and their drivers

typedef struct sb_placed_node {
    sb_placed_asset owner;
    const sb_node *node;
    uint32_t index; // in the owner's asset
    uint32_t id;
    uint32_t parent; // an id, across placements; or SB_NONE
} sb_placed_node;

// Start from {0}. Parents come first, and the nodes of one placed asset come together.
bool sb_model_next_node(const sb_model *model, sb_placed_node *at);
// Start from NULL. The drivers come in the asset's order, so the outermost transform is first.
bool sb_node_next_driver(const sb_placed_node *at, const sb_driver **driver);
// The node's first driver on that channel, or NULL.
const sb_driver *sb_node_find_driver(const sb_placed_node *at, sb_channel channel);

sb_placed_node sb_model_placed_node(const sb_model *model, uint32_t id);
sb_placed_node sb_asset_placed_node(const sb_placed_asset *owner, uint32_t index);
// Short for the `node` of sb_model_placed_node().
const sb_node *sb_model_node(const sb_model *model, uint32_t id);

// ---- Signals

// Where a signal of a placed asset gets its value from, outside that asset.
typedef struct sb_signal_source {
    const sb_formula *binding; // over the signals of the parent's asset; or NULL
    uint32_t parent_signal;    // the index of the parent's signal that is passed down by name, or SB_NONE
    uint32_t watched_slot;     // what a watch copies, or SB_NONE
} sb_signal_source;
sb_signal_source sb_signal_source_of(const sb_placed_asset *placed, uint32_t signal);

// These two take the slot of a signal that some asset declares. The second also gives its index in that asset.
const sb_signal *sb_model_signal(const sb_model *model, uint32_t slot);
sb_placed_asset sb_model_signal_owner(const sb_model *model, uint32_t slot, uint32_t *index);
// The index of the asset's signal with this name or alias, or SB_NONE.
uint32_t sb_asset_find_signal(const sb_placed_asset *placed, const char *name);
// The asset's inputs and parameters, in the order in which a step feeds them.
const sb_indices *sb_asset_input_order(const sb_placed_asset *placed);
// The index of the asset's input that measures the camera's distance, or SB_NONE.
uint32_t sb_asset_distance_input(const sb_placed_asset *placed);

// Splits `speed[-1]` into its bare name and index. Returns false for any other form.
bool sb_split_member(sb_str name, sb_str *family, int32_t *member);

// ---- Looking inside an instance

// Steps an instance and sets `elapsed` explicitly, so that rounding errors do not accumulate.
void sb_instance_step_to(sb_instance *instance, double elapsed_s, double delta_s);
double sb_instance_elapsed(const sb_instance *instance);

// The last result of a driver's formula; and the same as it acts on the node, after any damper.
double sb_instance_value(const sb_instance *instance, const sb_placed_asset *placed, const sb_driver *driver);
double sb_instance_shown(const sb_instance *instance, const sb_placed_asset *placed, const sb_driver *driver);
// The signals, curves and time that the placed asset's formulas read at the last step, for evaluating one apart from
// the instance. It has no memory and no random numbers, and a computed member reads its family's bare name.
sb_scope sb_instance_scope(const sb_instance *instance, const sb_placed_asset *placed);
// The state that a group shows, or -1.
int32_t sb_instance_state(const sb_instance *instance, const sb_placed_asset *placed, uint32_t group);
// Whether a node's own state, drivers and distance range make it visible, ignoring its ancestors.
bool sb_instance_shows(sb_instance *instance, uint32_t node);
// A node's transform in its parent's space, before any billboard rotation.
sb_affine sb_instance_local(const sb_instance *instance, uint32_t node);
// Whether sb_instance_set() would take this slot.
bool sb_instance_is_input(const sb_instance *instance, uint32_t slot);
// Whether the host or a binding gives this signal its value.
bool sb_instance_is_set(const sb_instance *instance, uint32_t slot);

// For playing a source's own clips: with the machines stopped, variables keep what they are given.
void sb_instance_stop_machines(sb_instance *instance);
void sb_instance_force(sb_instance *instance, uint32_t slot, double value);
// From now on only the placed assets with these ids are stepped, and the others freeze. The ids are in rising order,
// and borrowed.
void sb_instance_focus(sb_instance *instance, const sb_indices *placed_assets);
