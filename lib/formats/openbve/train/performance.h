// How a train accelerates and brakes, from its `train.dat`.
#pragma once

#include "formats/driving.h"
#include "formats/openbve/common/train_dat.h"

// `traction` is empty if the file has no acceleration curves. The doors' times are the simulator's usual ones.
sb_performance sb_performance_read(sb_importer *importer, const sb_train_dat *dat);
