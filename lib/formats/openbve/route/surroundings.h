// What surrounds a route: its backgrounds, light and fog. The commands for them are sb_route_surroundings.
#pragma once

#include "formats/openbve/route/route.h"

// Gives the line the simulator's usual light.
void sb_route_begin_surroundings(sb_route *route);
// Gives it background 0 from the start, unless a command there has chosen another.
void sb_route_end_surroundings(sb_route *route);
