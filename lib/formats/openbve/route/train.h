// The train that the option `train` puts on a route.
#pragma once

#include "formats/openbve/route/route.h"
#include "formats/track_network/network.h"

typedef struct sb_route_train {
    uint32_t asset;
    sb_indices cars;         // their nodes, from the front; none if the asset is one rigid vehicle
    double nose_m, length_m; // the asset's z at its front end, and from there to its rear
} sb_route_train;

// Reads the train at `path`, or of that name in the folder Train beside the route's. Returns false after saying why.
bool sb_route_read_train(sb_route *route, const char *path, sb_route_train *train);

// Adds a vehicle for each car, and places the train. Its first view, if it has one, becomes the route's view `driver`.
// Returns the placement, which is called `train`.
uint32_t sb_route_add_train(sb_network *network, sb_traffic_train *vehicles, const sb_route_train *train);
