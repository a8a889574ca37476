#include "private/node.h"

// Adds those of the node's drivers whose channel is of this kind. Returns the end of them.
static sb_channel_binding *add_bindings(sb_channel_binding *binding, const sb_compiled_asset *compiled, uint32_t index,
                                        sb_channel_kind kind) {
    for (uint32_t d = compiled->node_driver[index]; d != SB_NONE; d = compiled->next_driver[d]) {
        const sb_driver *driver = &compiled->asset->drivers.at[d];
        // A state driver acts through the `group_state_slot` of the node's children.
        if (sb_channels[driver->channel].kind == kind && driver->channel != SB_CHANNEL_STATE)
            *binding++ = (sb_channel_binding){.channel = driver->channel,
                                              .state_slot = compiled->driver_slots[d].shown,
                                              .axis = driver->axis,
                                              .driver = driver};
    }
    return binding;
}

static void note_turn(sb_channel_binding *binding) {
    static const uint8_t axes[] = {offsetof(sb_affine, x), offsetof(sb_affine, y), offsetof(sb_affine, z)};
    double along[] = {binding->axis.x, binding->axis.y, binding->axis.z};
    for (int i = 0; i < 3 && binding->channel == SB_CHANNEL_TURN; i++) {
        if (fabs(along[i]) != 1 || along[(i + 1) % 3] != 0 || along[(i + 2) % 3] != 0)
            continue;
        binding->about_axis = true;
        binding->plane[along[i] < 0] = axes[(i + 1) % 3];
        binding->plane[along[i] > 0] = axes[(i + 2) % 3];
    }
}

static uint8_t own_changes(const sb_runtime_node *node) {
    int changes = node->materials < node->end ? SB_CHANGES_MATERIAL : 0;
    if (node->source->facing)
        changes |= SB_CHANGES_TRANSFORM | SB_CHANGES_HANDEDNESS;
    for (const sb_channel_binding *binding = node->motions; binding < node->visibilities; binding++)
        changes |= SB_CHANGES_TRANSFORM | (binding->channel == SB_CHANNEL_SCALE ? SB_CHANGES_HANDEDNESS : 0);
    return (uint8_t)changes;
}

static bool has_linear_part(sb_affine rest) {
    rest.origin = (sb_vec3){0, 0, 0};
    return !sb_affine_is_identity(&rest);
}

// Whether the node's pose always equals its parent's. Only a leaf can make use of that.
static bool could_share_pose(const sb_runtime_node *node, const sb_runtime_node *parent) {
    const sb_node *source = node->source;
    return node->motions == node->end && !parent->emission_driven && sb_affine_is_identity(&source->rest) &&
           !source->facing && source->inside_out == parent->source->inside_out;
}

static void describe(sb_arena *arena, sb_compiled_asset *compiled, sb_runtime_node *nodes) {
    const sb_asset *asset = compiled->asset;
    sb_channel_binding *bindings = SB_NEW(arena, sb_channel_binding, asset->drivers.count), *binding = bindings;
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *source = &asset->nodes.at[n];
        sb_runtime_node *node = &nodes[n];
        *node = (sb_runtime_node){.source = source,
                                  .motions = binding,
                                  .index = n,
                                  .mesh = source->mesh,
                                  .group_state_slot = SB_NONE,
                                  .span = 1};
        node->visibilities = binding = add_bindings(binding, compiled, n, SB_AFFECTS_TRANSFORM);
        node->materials = binding = add_bindings(binding, compiled, n, SB_AFFECTS_VISIBILITY);
        node->end = binding = add_bindings(binding, compiled, n, SB_AFFECTS_MATERIAL);
        for (const sb_channel_binding *material = node->materials; material < node->end; material++)
            node->emission_driven |= !sb_channels[material->channel].inherited;
        node->changes = own_changes(node);
        node->has_linear_rest = has_linear_part(source->rest);
        node->translation = node->has_linear_rest ? (sb_vec3){0, 0, 0} : source->rest.origin;
        node->may_hide = source->hidden || source->state != SB_NONE || node->visibilities < node->materials;
        node->has_range = source->near_m != 0 || source->far_m != 0;
        if (source->parent == SB_NONE)
            continue;

        sb_runtime_node *parent = &nodes[source->parent];
        node->changes |= parent->changes;
        node->shares_parent_pose = could_share_pose(node, parent);
        parent->shares_parent_pose = false;
        if (source->state != SB_NONE)
            node->group_state_slot = compiled->group_slots[compiled->node_group[source->parent]].state;
    }
    for (; bindings < binding; bindings++)
        note_turn(bindings);
    SB_EACH (const sb_placement, placement, asset->placements)
        nodes[placement->node].shares_parent_pose = false;
}

// Whether the sibling `index` places after `first` continues its run of alternatives: states in order, or distance
// ranges.
static bool is_choice(const sb_runtime_node *first, uint32_t index) {
    const sb_runtime_node *node = first + index;
    if (!node->shares_parent_pose || node->source->hidden)
        return false;
    if (first->may_hide)
        return !node->has_range && node->source->state == index;
    return node->has_range && !node->may_hide && node->source->own_distance == first->source->own_distance;
}

static void find_spans(sb_runtime_node *nodes, uint32_t count) {
    for (uint32_t n = count; n--;) {
        sb_runtime_node *node = &nodes[n];
        while (n + node->span < count && node[node->span].source->parent == n)
            node->span += node[node->span].span;
        while (1 + node->choices < node->span && is_choice(node + 1, node->choices)) {
            node->choices++;
            node->choice_slot = node[1].group_state_slot;
        }
    }
    // Hiding a parent skips only its span, so a child outside that span must test its parent itself.
    for (uint32_t n = 0; n < count; n++) {
        uint32_t parent = nodes[n].source->parent;
        nodes[n].may_hide |= parent != SB_NONE && n >= parent + nodes[parent].span;
    }
}

// The poses of nodes that share their parent's are seldom computed. They go last, so that the others lie close.
static void number_poses(sb_runtime_node *nodes, uint32_t count) {
    uint32_t first = 0, last = count;
    for (sb_runtime_node *node = nodes; node < nodes + count; node++) {
        node->pose = node->shares_parent_pose ? --last : first++;
        node->parent_pose = node->source->parent == SB_NONE ? SB_NONE : nodes[node->source->parent].pose;
    }
}

void sb_compile_nodes(sb_arena *arena, sb_compiled_asset *compiled) {
    uint32_t count = compiled->asset->nodes.count;
    sb_runtime_node *nodes = compiled->nodes = SB_NEW(arena, sb_runtime_node, count);
    describe(arena, compiled, nodes);
    find_spans(nodes, count);
    number_poses(nodes, count);
}
