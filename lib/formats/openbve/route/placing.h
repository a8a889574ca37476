// Puts a route's items into its asset, and tells each of them about its section and the train.
#pragma once

#include "formats/openbve/route/route.h"
#include "formats/track_network/network.h"

// The network has the route's rails. `first_aspect` is the variable of the first section, which the others follow.
// Returns false after reporting a limit.
bool sb_route_add_placements(sb_route *route, sb_network *network, uint32_t first_aspect);
