// Joints: what posing needs of each node, worked out once and packed close.
#pragma once

#include "base/hints.h"
#include "instance.h"

// A driver, as it acts on its node.
typedef struct sb_act {
    sb_channel channel;
    uint32_t cell; // in the asset's first copy
    sb_vec3 axis;

    // Of a turn about x, y or z, which is most of them.
    uint32_t turn;    // its place in the program's `turn_cells`; otherwise SB_NONE
    uint8_t plane[2]; // where the other two axes are in an sb_affine; the first turns towards the second
} sb_act;

// What drivers can change in a pose, on its own node or from above.
enum { SB_CHANGES_PLACE = 1, SB_CHANGES_HANDEDNESS = 2, SB_CHANGES_LOOK = 4, SB_CHANGES_ALL = 7 };

typedef struct sb_joint {
    const sb_node *node;
    const sb_act *motions, *switches, *looks, *end; // four marks in one array; a switch can hide the node
    sb_vec3 shift;                                  // its rest, unless that is `turned`
    uint32_t index, mesh;
    uint32_t pose, parent_pose; // among the unit's; a root's parent is SB_NONE
    uint32_t state_cell;        // of the group that must pick the node's state, or SB_NONE
    uint32_t span;              // 1, and as many of the next nodes as are all below it

    // So many of the next nodes borrow from it, and are shown for one reason only. Either they are its states, from 0
    // and in order, or with `choice_cell` SB_NONE they are levels of detail over one distance.
    uint32_t choices, choice_cell;

    uint8_t changes; // within the asset
    bool turned;     // its rest is more than a translation
    bool gated;      // it may be hidden, its range aside, although the walk has reached it
    bool ranged;
    bool glows;   // its emission is driven, which does not pass to its children
    bool borrows; // it has nothing below it, and is drawn with its parent's pose, which is the same as its own
} sb_joint;

// Gives a program its `joints` and `turn_cells`. Its drivers have their cells.
void sb_program_add_joints(sb_arena *arena, sb_program *program);

// Of one of the unit's nodes, as it was last made.
static inline sb_pose *sb_pose_of(const sb_instance *instance, const sb_unit *unit, uint32_t node) {
    return &instance->poses[unit->first_node + unit->program->joints[node].pose];
}
