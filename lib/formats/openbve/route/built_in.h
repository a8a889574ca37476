// The objects that OpenBVE brings itself. They come from its folder Compatibility, or else are our stand-ins.
//
// Each function returns an asset, which is made once. `where` is the command that needs it.
#pragma once

#include "formats/openbve/route/route.h"

enum { SB_BUILT_IN_REPEATER = 8, SB_BUILT_IN_SIGNALS };

// Where an installed OpenBVE has its built-in objects. It ends at NULL.
extern const char *const sb_route_installed[];
// The folder that the option `compatibility` names, or else that of an installed OpenBVE, or else NULL.
// Returns false after saying why.
bool sb_route_find_compatibility(sb_importer *importer, const char **folder);

// These two return SB_NONE for a number that has no object.
uint32_t sb_route_built_in_pole(sb_route *route, int32_t span, sb_location where);
uint32_t sb_route_built_in_transponder(sb_route *route, int32_t type, sb_location where);

uint32_t sb_route_built_in_stop(sb_route *route, sb_location where);
// A speed board without its number. The arrow points left if it is negative, and right if it is positive.
uint32_t sb_route_built_in_board(sb_route *route, bool ends_limit, int32_t arrow, sb_location where);
uint32_t sb_route_built_in_digits(sb_route *route, uint32_t speed, sb_location where);
uint32_t sb_route_built_in_signal_post(sb_route *route, sb_location where);
// `index` is below SB_BUILT_IN_SIGNALS.
uint32_t sb_route_built_in_signal(sb_route *route, uint32_t index, sb_location where);

// The file that OpenBVE puts in place of a missing object of BVE Trainsim's own route, or NULL.
const char *sb_route_replacement(sb_route *route, sb_str name, sb_location where);
