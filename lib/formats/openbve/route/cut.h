// Cuts one file of a route into expressions, and leaves their directives as they are.
#pragma once

#include "formats/openbve/route/expressions.h"

// In the RW dialect the route's own file may begin with a description, and an included one may not.
typedef enum sb_route_dialect { SB_ROUTE_CSV, SB_ROUTE_RW, SB_ROUTE_RW_INCLUDED } sb_route_dialect;

// The expressions point into `text`, or into a copy of it in `arena`.
sb_route_expressions sb_route_cut(sb_arena *arena, const char *path, sb_str text, sb_route_dialect dialect);
