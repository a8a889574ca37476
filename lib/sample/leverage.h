// How far a driver's error moves the geometry.
#pragma once

#include "sample/record.h"

// For each subject that is a motion, a bound in metres on how far any point strays if that subject is out by 1, times
// the number of motions whose errors can add up with it. It holds while all of them keep between `low` and `high`.
SB_NEVER_NULL const double *sb_leverage(sb_arena *arena, const sb_recording *recording);
