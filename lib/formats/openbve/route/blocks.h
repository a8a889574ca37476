// Walks along a route block by block. Commands change the state of its rails; closing a block turns that state, and
// what the commands asked for, into pieces of rail and items.
#pragma once

#include "formats/openbve/route/route.h"

// These three return false after reporting a limit at `where`.

// Opens the block of the route's first position.
bool sb_route_begin_track(sb_route *route, double first_m, double last_m, sb_location where);
// Closes blocks until the one that holds `position_m` is open.
bool sb_route_advance(sb_route *route, double position_m, sb_location where);
// Closes the last blocks, which carry the state on for some way after the last position.
bool sb_route_end_track(sb_route *route, sb_location where);

// The rail of that number, which is off if it is new. The pointer holds until the next call.
SB_NEVER_NULL sb_route_rail *sb_route_rail_numbered(sb_route *route, int32_t number);
void sb_route_switch_on(sb_route *route, sb_route_rail *rail);

// The object or cycle `index` of the rails or the grounds, as of the open block. It is empty if there is neither.
sb_route_pattern sb_route_pattern_of(const sb_route *route, sb_route_list list, int32_t index);

// Asks for an item on a rail of the open block. Its `piece` is filled in later. An `asset` of SB_NONE is ignored.
void sb_route_place(sb_route *route, int32_t rail, sb_route_item item, sb_location where);
