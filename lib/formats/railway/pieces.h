// A network in short pieces that meet smoothly, as a train needs it.
#pragma once

#include "formats/railway/railway.h"

#define SB_PIECE_M 25.0
#define SB_LIMIT_TRACK_PIECES 1000000U // and blocks of a route that is written

// Cuts every segment into equal pieces of at most SB_PIECE_M, with the switches, the way and the speed limits
// following; other signs are dropped. Where pieces then meet at an angle, seen from above, they become curves that
// meet without one. Returns false after reporting a limit.
bool sb_cut_into_pieces(sb_railway *railway);

// The part of a course between two values of its parameter.
sb_traffic_course sb_course_part(const sb_traffic_course *whole, double from, double to);

// The length of the controls of a Bezier curve that follows an arc, which has this chord and turns by this angle.
static inline double sb_arc_control_m(double chord_m, double turn_rad) {
    return chord_m / (3 * cos(turn_rad / 4) * cos(turn_rad / 4));
}
