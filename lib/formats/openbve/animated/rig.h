// Any chain of moving nodes, folded into the one form that an [Object] has:
//
//     move by `position` and `moves`  *  three turns  *  scale  *  `tail`, which is applied to the mesh
//
// Motions keep their own formulas while they fit that form; what does not fit is multiplied out. Coordinates are the
// scene's.
#pragma once

#include "formats/openbve/animated/expr.h"

typedef struct sb_movement {
    sb_vec3 axis;
    uint32_t expr;
    sb_damper damper;
} sb_movement;

// Whether a movement depends on its own earlier values.
static inline bool sb_movement_remembers(const sb_expr_builder *exprs, const sb_movement *motion) {
    return motion->damper.frequency_rad_s > 0 || exprs->graph.list.at[motion->expr].code == SB_EXPR_KEPT;
}

// Flags for the features that a rig could not keep.
enum { SB_RIG_LOST_DAMPER = 1, SB_RIG_LOST_SHEAR = 2 };

typedef struct sb_rig {
    sb_vec3 position;
    sb_movement moves[3];
    sb_movement turns[8]; // the outermost first; more than three only until the rig is finished
    uint32_t move_count, turn_count;
    uint32_t scale[3];
    unsigned losses;
} sb_rig;

sb_rig sb_rig_at_rest(sb_expr_builder *exprs);

// Each of these adds an innermost transform, after `tail`, and leaves in `tail` what remains of that.
void sb_rig_move(sb_expr_builder *exprs, sb_rig *rig, const sb_affine *tail, sb_movement motion);
void sb_rig_turn(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail, sb_movement motion);
void sb_rig_scale(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail, sb_movement motion);
// `quaternion` is x, y, z and w, of any length.
void sb_rig_orient(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail, const uint32_t quaternion[4]);

// Moves the origin of `tail` into the rig.
void sb_rig_take_origin(sb_expr_builder *exprs, sb_rig *rig, sb_affine *tail);

// Reduces the rig to three turns at most.
void sb_rig_finish(sb_expr_builder *exprs, sb_rig *rig);
