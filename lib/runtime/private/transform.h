// A joint's transform, from the values of its drivers.
#pragma once

#include "joint.h"

enum { SB_TURNS_AT_ONCE = 32 };

// One unit's drivers, as they are read in the order of their joints. The sines of its turns are worked out a run at a
// time: side by side they cost a third as much, and nothing has to wait for them.
typedef struct sb_placer {
    const double *cells;
    const sb_indices *turn_cells;
    uint32_t first_turn, turn_count;
    double sines[SB_TURNS_AT_ONCE], cosines[SB_TURNS_AT_ONCE];
} sb_placer;

static inline void sb_placer_begin(sb_placer *placer, const sb_instance *instance, const sb_unit *unit) {
    placer->cells = instance->cells + unit->copy;
    placer->turn_cells = &unit->program->turn_cells;
    placer->first_turn = placer->turn_count = 0;
}

// world = parent * the joint's rest * its motions.
void sb_joint_place(sb_placer *placer, const sb_joint *joint, const sb_affine *parent, sb_affine *world);
