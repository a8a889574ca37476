// What a train's `train.dat` says of its shape. Both a whole train and a cab on its own need it.
#pragma once

#include "formats/import.h"

typedef struct sb_train_dat {
    uint32_t cars; // 0 if the file does not say
    double length_m, width_m, height_m;
    uint32_t power_notches, brake_notches; // 0 likewise
    bool has_eye;
    sb_vec3 eye; // in our space, from the middle of the driver's car at the height of the rails
    uint32_t driver_car;
} sb_train_dat;

// Reads the `train.dat` of a folder. If there is none, returns false and gives the simulator's defaults.
bool sb_train_dat_read(sb_importer *importer, const char *folder, sb_train_dat *dat);

// Ends the ranges of the asset's handles, such as `powerNotch`, at the notches that this train has.
void sb_train_dat_fit_handles(const sb_train_dat *dat, sb_asset *asset);

// Adds the view `driver`, which looks ahead from `eye` in the space of the node `parent`.
void sb_add_driver_view(sb_builder *builder, uint32_t parent, sb_vec3 eye);
