// A type of vehicle: the little of its .fiz and .mmd files that standing it on a track takes.
#pragma once

#include "formats/maszyna/model.h"

typedef struct sb_mz_vehicle_type {
    uint32_t runs_on; // SB_CARRIES_ bits
    double length_m, height_m, width_m;
    double wheel_m, gauge_m, axle_spacing_m, bogie_spacing_m;
    uint32_t asset;           // whose wheels and bogies follow the sockets that the traffic machine binds
    const sb_mz_model *model; // NULL if the model is of another format
} sb_mz_vehicle_type;

// Reads `dynamic/folder/type`.fiz and .mmd, the latter with the vehicle's name and skin as parameters. Returns false
// after a warning at `where`.
bool sb_mz_vehicle_read(sb_mz_install *install, const char *folder, const char *type, const char *name,
                        const char *skin, sb_location where, sb_mz_vehicle_type *result);
