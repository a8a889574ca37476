// A layout as a network. The rules by which a locomotive picks its next point are all settled here, for each edge and
// direction, so that the machine has only links and switches to follow.
#pragma once

#include "formats/paths/layout.h"
#include "formats/track_network/mesh.h"

typedef struct sb_routes {
    sb_network *network;
    const sb_layout *layout;
    double gauge_m;
    sb_traffic_trailing trailing;

    // Filled in by sb_routes_build().
    uint32_t start;      // a segment of no length on the first point, for the train to stand on
    uint32_t semaphores; // the signal of the first point; the others follow
    sb_vec3 *directions; // for each point, that of the first polyline through it; zero if there is none
    sb_map edges;        // by a pair of points, to the end at the second
} sb_routes;

void sb_routes_build(sb_routes *routes);
// A transform that stands upright on a point, with +Z along the track.
sb_affine sb_routes_frame(const sb_routes *routes, uint32_t point, double scale);
// Draws the track, the stands of switches and the lamps of semaphores. Returns false after saying why.
bool sb_routes_draw(const sb_routes *routes);
