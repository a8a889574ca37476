// A type of vehicle: what its .fiz and .mmd files say that is needed to stand it on a track.
#pragma once

#include "formats/maszyna/model/model.h"
#include "formats/maszyna/scenery/scenery.h"

typedef struct sb_mz_vehicle_type {
    uint32_t runs_on; // SB_CARRIES_ bits
    double length_m, height_m, width_m;
    double wheel_m, gauge_m, axle_spacing_m, bogie_spacing_m;
    uint32_t asset;           // whose wheels and bogies follow the parameters that the traffic machine binds
    const sb_mz_model *model; // NULL if the model is of another format
} sb_mz_vehicle_type;

// Reads the two files of a vehicle's type, the .mmd with `name`, the type and the skin as parameters. If they are of no
// use there is a warning, and the result has no asset.
sb_mz_vehicle_type sb_mz_vehicle_read(sb_mz_install *install, const sb_mz_vehicle *vehicle, const char *name);
