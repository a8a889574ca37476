#include "private/joint.h"

// Adds those of the node's drivers whose channel is of this kind. Returns the end of them.
static sb_act *add_acts(sb_act *act, const sb_program *program, uint32_t node, sb_channel_kind kind) {
    for (uint32_t d = program->node_driver[node]; d != SB_NONE; d = program->next_driver[d]) {
        const sb_driver *driver = &program->asset->drivers.at[d];
        // A state driver acts through the `state_cell` of the node's children.
        if (sb_channels[driver->channel].kind == kind && driver->channel != SB_CHANNEL_STATE)
            *act++ = (sb_act){.channel = driver->channel,
                              .cell = program->driver_cells[d].shown,
                              .axis = driver->axis,
                              .turn = SB_NONE};
    }
    return act;
}

static void note_turn(sb_arena *arena, sb_program *program, sb_act *act) {
    static const uint8_t axes[] = {offsetof(sb_affine, x), offsetof(sb_affine, y), offsetof(sb_affine, z)};
    double along[] = {act->axis.x, act->axis.y, act->axis.z};
    for (int i = 0; i < 3 && act->channel == SB_CHANNEL_TURN; i++) {
        if (fabs(along[i]) != 1 || along[(i + 1) % 3] != 0 || along[(i + 2) % 3] != 0)
            continue;
        act->turn = SB_PUSH(arena, &program->turn_cells, act->cell);
        act->plane[along[i] < 0] = axes[(i + 1) % 3];
        act->plane[along[i] > 0] = axes[(i + 2) % 3];
    }
}

static uint8_t own_changes(const sb_joint *joint) {
    int changes = joint->looks < joint->end ? SB_CHANGES_LOOK : 0;
    if (joint->node->facing)
        changes |= SB_CHANGES_PLACE | SB_CHANGES_HANDEDNESS;
    for (const sb_act *act = joint->motions; act < joint->switches; act++)
        changes |= SB_CHANGES_PLACE | (act->channel == SB_CHANNEL_SCALE ? SB_CHANGES_HANDEDNESS : 0);
    return (uint8_t)changes;
}

static bool is_turned(sb_affine rest) {
    rest.origin = (sb_vec3){0, 0, 0};
    return !sb_affine_is_identity(&rest);
}

// Whether it would borrow, if it had nothing below it.
static bool is_like_its_parent(const sb_joint *joint, const sb_joint *parent) {
    const sb_node *node = joint->node;
    return joint->motions == joint->end && !parent->glows && sb_affine_is_identity(&node->rest) && !node->facing &&
           node->inside_out == parent->node->inside_out;
}

static void describe(sb_arena *arena, sb_program *program, sb_joint *joints) {
    const sb_asset *asset = program->asset;
    sb_act *acts = SB_NEW(arena, sb_act, asset->drivers.count), *act = acts;
    for (uint32_t n = 0; n < asset->nodes.count; n++) {
        const sb_node *node = &asset->nodes.at[n];
        sb_joint *joint = &joints[n];
        *joint =
            (sb_joint){.node = node, .motions = act, .index = n, .mesh = node->mesh, .state_cell = SB_NONE, .span = 1};
        joint->switches = act = add_acts(act, program, n, SB_AFFECTS_TRANSFORM);
        joint->looks = act = add_acts(act, program, n, SB_AFFECTS_VISIBILITY);
        joint->end = act = add_acts(act, program, n, SB_AFFECTS_MATERIAL);
        for (const sb_act *look = joint->looks; look < joint->end; look++)
            joint->glows |= !sb_channels[look->channel].inherited;
        joint->changes = own_changes(joint);
        joint->turned = is_turned(node->rest);
        joint->shift = joint->turned ? (sb_vec3){0, 0, 0} : node->rest.origin;
        joint->gated = node->hidden || node->state != SB_NONE || joint->switches < joint->looks;
        joint->ranged = node->near_m != 0 || node->far_m != 0;
        if (node->parent == SB_NONE)
            continue;

        sb_joint *parent = &joints[node->parent];
        joint->changes |= parent->changes;
        joint->borrows = is_like_its_parent(joint, parent);
        parent->borrows = false;
        if (node->state != SB_NONE)
            joint->state_cell = program->group_cells[program->node_group[node->parent]].state;
    }
    for (; acts < act; acts++)
        note_turn(arena, program, acts);
    SB_EACH (const sb_placement, placement, asset->placements)
        joints[placement->node].borrows = false;
}

// Whether the sibling `index` places after `first` is the next choice of its kind.
static bool is_choice(const sb_joint *first, uint32_t index) {
    const sb_joint *joint = first + index;
    if (!joint->borrows || joint->node->hidden)
        return false;
    if (first->gated)
        return !joint->ranged && joint->node->state == index;
    return joint->ranged && !joint->gated && joint->node->own_distance == first->node->own_distance;
}

static void find_runs(sb_joint *joints, uint32_t count) {
    for (uint32_t n = count; n--;) {
        sb_joint *joint = &joints[n];
        while (n + joint->span < count && joint[joint->span].node->parent == n)
            joint->span += joint[joint->span].span;
        while (1 + joint->choices < joint->span && is_choice(joint + 1, joint->choices)) {
            joint->choices++;
            joint->choice_cell = joint[1].state_cell;
        }
    }
    // Hiding a parent does not skip a child that lies apart from it.
    for (uint32_t n = 0; n < count; n++) {
        uint32_t parent = joints[n].node->parent;
        joints[n].gated |= parent != SB_NONE && n >= parent + joints[parent].span;
    }
}

// Poses that are seldom made go last, so that the others lie close.
static void number_poses(sb_joint *joints, uint32_t count) {
    uint32_t first = 0, last = count;
    for (sb_joint *joint = joints; joint < joints + count; joint++) {
        joint->pose = joint->borrows ? --last : first++;
        joint->parent_pose = joint->node->parent == SB_NONE ? SB_NONE : joints[joint->node->parent].pose;
    }
}

void sb_program_add_joints(sb_arena *arena, sb_program *program) {
    uint32_t count = program->asset->nodes.count;
    sb_joint *joints = program->joints = SB_NEW(arena, sb_joint, count);
    describe(arena, program, joints);
    find_runs(joints, count);
    number_poses(joints, count);
}
