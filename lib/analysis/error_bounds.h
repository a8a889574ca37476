// How far things reach: what turns an error in a formula or a vertex into metres.
#pragma once

#include "scene/scene.h"

// Upper bounds, over every placement of the node's asset and the usual range of every input.
typedef struct sb_reach {
    double radius;  // from the node's origin to all that is on and below it, in its own units
    double stretch; // the most metres that one of those units can be
} sb_reach;

// By asset, then by node.
sb_reach **sb_scene_reach(sb_arena *arena, const sb_scene *scene);

// The most metres that any point moves when the driver's value changes by 1. Values that move nothing count as metres.
double sb_driver_lever(const sb_driver *driver, const sb_reach *nodes);
