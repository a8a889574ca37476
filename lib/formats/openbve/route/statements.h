// Puts a route's expressions in order of position, splits each into a command and its arguments, and runs them.
#pragma once

#include "formats/openbve/route/expressions.h"
#include "formats/openbve/route/route.h"

// Runs what stands outside the track first, so that a definition may follow its use. Afterwards every block is closed.
// Returns false after saying why.
bool sb_route_run(sb_route *route, sb_route_expressions *expressions);
