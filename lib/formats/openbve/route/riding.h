// What rides a route: the rider, its view, and the machine that works the line's signals and drives from stop to stop.
#pragma once

#include "formats/openbve/route/route.h"
#include "formats/track_network/network.h"
#include "runtime/machines/line/line.h"

// Adds the rider to a network that has the route's rails, and declares the signals that `data` names.
// Returns false after saying why.
bool sb_route_add_rider(sb_route *route, sb_network *network, sb_line_data *data);

// Makes the inputs of the finished asset, such as `leftDoors` and `routeLimit`, follow the ride until they are set.
void sb_route_follow_ride(sb_scene *scene, uint32_t asset, const sb_line_data *data);
