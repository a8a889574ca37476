// Runtime nodes: what posing needs of each node of an asset, worked out once and packed close.
#pragma once

#include "base/hints.h"
#include "instance.h"

// Binds one of a node's channels to the state slot that holds its driver's value.
typedef struct sb_channel_binding {
    sb_channel channel;
    uint32_t state_slot; // in the asset's first copy
    sb_vec3 axis;
    const sb_driver *driver;

    // Most drivers turn about x, y or z, which needs no matrix product.
    bool about_axis;
    uint8_t plane[2]; // the offsets of the other two axes in an sb_affine; the first turns towards the second
} sb_channel_binding;

// The parts of a pose that drivers can change, whether on its own node or on an ancestor.
enum { SB_CHANGES_TRANSFORM = 1, SB_CHANGES_HANDEDNESS = 2, SB_CHANGES_MATERIAL = 4, SB_CHANGES_ALL = 7 };

typedef struct sb_runtime_node {
    const sb_node *source;
    const sb_channel_binding *motions, *visibilities, *materials, *end; // three neighbouring ranges of one array
    sb_vec3 translation; // its rest transform; zero if it `has_linear_rest`
    uint32_t index, mesh;
    uint32_t pose, parent_pose; // among the poses of its asset instance; a root's parent is SB_NONE
    uint32_t group_state_slot;  // holds the state that must equal the node's for it to show; or SB_NONE
    uint32_t span;              // the node itself, and those right after it that are all its descendants

    // The next `choices` nodes are children that share this node's pose and can be picked without visiting each. Either
    // they are its states, in order from 0, and `choice_slot` holds the one to show; or `choice_slot` is SB_NONE, and
    // they are levels of detail over one distance.
    uint32_t choices, choice_slot;

    uint8_t changes;         // SB_CHANGES_ bits, from the drivers within its own asset
    bool has_linear_rest;    // its rest transform is more than a translation
    bool may_hide;           // something other than its range may hide it even when the walk reaches it
    bool has_range;          // it shows only at some distances
    bool emission_driven;    // children do not inherit that, so they cannot share its pose
    bool shares_parent_pose; // it is a leaf whose pose always equals its parent's, so drawing uses the parent's
} sb_runtime_node;

// Gives a compiled asset its `nodes`. Its drivers have their state slots already.
void sb_compile_nodes(sb_arena *arena, sb_compiled_asset *compiled);

// world = parent * the node's rest transform * its motions. `state_slots` are those of the node's copy of its asset.
void sb_node_transform(const double *state_slots, const sb_runtime_node *node, const sb_affine *parent,
                       sb_affine *world);

// The pose of the node with this index in an asset instance, as it was last computed.
static inline sb_pose *sb_pose_of(const sb_instance *instance, const sb_asset_instance *placed, uint32_t node) {
    return &instance->poses[placed->first_node + placed->compiled->nodes[node].pose];
}
