// Error bounds: what turns an error in a driver's value, or in a vertex, into metres.
#pragma once

#include "scene/scene.h"

// Upper bounds over every placement of the node's asset.
typedef struct sb_node_bounds {
    double radius;       // from the node's origin to the furthest vertex of its subtree, in the node's units
    double swept_radius; // the same, wherever the node's own drivers take it from its rest pose
    bool moves;          // it has such drivers
    double inner_travel; // of its moves that lie inside one of its own turns or scales, in the same units
    double stretch;      // the largest scale from those units to metres
    uint32_t motions;    // the most drivers that move one point on or below it, whose errors can therefore add up
} sb_node_bounds;

// By asset, then by node. `extents` holds, by asset and then by driver, the largest magnitude of each driver's value.
// If it is NULL, those are worked out from the formulas, with every input within its usual range.
SB_NEVER_NULL sb_node_bounds **sb_scene_bounds(sb_arena *arena, const sb_scene *scene, double *const *extents);

// The most metres that any point moves when the driver's value changes by 1. Values that move nothing count as metres.
// `nodes` are the bounds of the driver's asset.
double sb_driver_error_scale(const sb_driver *driver, const sb_node_bounds *nodes);
