// How a train of vehicles drives, from their .fiz files.
#pragma once

#include "formats/driving.h"
#include "formats/maszyna/vehicle/fiz.h"

#define SB_MZ_BRAKE_NOTCHES 4U // the simulator's handles have none

typedef SB_ARRAY(const sb_mz_fiz *) sb_mz_consist;

// `driven` is the vehicle whose handles are worked, and is among `cars`. If it has no power notches, the result has no
// traction.
sb_performance sb_mz_performance(sb_importer *importer, const sb_mz_consist *cars, const sb_mz_fiz *driven);

// The seconds in which the doors travel at `rate`, which is one of the file's two.
double sb_mz_door_time_s(const sb_mz_fiz *fiz, double rate);
