// Plain objects of our own, made of coloured boxes, for where OpenBVE's built-in ones are not to hand.
#pragma once

#include "formats/import.h"

// Each with what its variant means.
typedef enum sb_route_stand_in_kind {
    SB_STAND_IN_POLE, // how many further rails it spans
    SB_STAND_IN_TRANSPONDER,
    SB_STAND_IN_STOP,
    SB_STAND_IN_BOARD, // the side that its arrow points to: -1, 0 or 1
    SB_STAND_IN_LIMIT_END,
    SB_STAND_IN_DIGITS, // the number, below 1000
    SB_STAND_IN_SIGNAL_POST,
    SB_STAND_IN_SIGNAL,   // the aspect, up to 5
    SB_STAND_IN_REPEATER, // likewise
} sb_route_stand_in_kind;

// Adds a static asset, named after the stem of `name`.
uint32_t sb_route_stand_in(sb_importer *importer, const char *name, sb_route_stand_in_kind kind, int32_t variant);
