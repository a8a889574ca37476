// How a network's pieces are to meet. The simulator joins ends by where they lie, so two ends that must not join may
// not lie together; and where a second piece leads into a joint, there has to be a switch.
#pragma once

#include "formats/railway/railway.h"

typedef struct sb_mz_fork {
    uint32_t ways[2]; // the ends at its points; the first is the one that is set
} sb_mz_fork;

typedef struct sb_mz_joints {
    uint32_t *links; // by end: the end that it joins, or SB_NONE
    // By end: the share of its piece that is no plain track, since a switch has it or it is cut back. With no plain
    // track left, a piece is left out.
    double *cuts;
    uint32_t *steps; // by piece: its step of the way, or SB_NONE
    SB_ARRAY(sb_mz_fork) forks;
} sb_mz_joints;

sb_mz_joints sb_mz_find_joints(const sb_railway *railway);

static inline bool sb_mz_is_laid(const sb_mz_joints *joints, uint32_t end) {
    return joints->cuts[end] + joints->cuts[end ^ 1] < 1;
}
