// A route's rails and switches as the scene's track network.
#pragma once

#include "formats/openbve/route/route.h"
#include "formats/track_network/network.h"

// Adds a segment for each piece of rail to an empty network. Rail 0's come first, so each has the index of its block.
void sb_route_add_network(const sb_route *route, sb_network *network);
