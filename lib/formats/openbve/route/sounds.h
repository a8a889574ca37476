// A route's sounds: those beside the line, and those that the rider hears on passing a point.
#pragma once

#include "formats/openbve/route/route.h"

// Hangs the second kind from the viewer of the asset's line.
void sb_route_add_announcements(const sb_route *route, sb_builder *builder);
