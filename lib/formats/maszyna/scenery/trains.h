// What the two files that make a scenery's trains share.
#pragma once

#include "formats/maszyna/scenery/build.h"
#include "formats/maszyna/vehicle/vehicle.h"

// A vehicle that stands in a train.
typedef struct sb_mz_car {
    const sb_mz_vehicle *vehicle;
    const char *name;
    uint32_t placement;
    int facing; // 1, or -1 if it is turned round
} sb_mz_car;

typedef SB_ARRAY(sb_mz_car) sb_mz_cars; // from the front

// The vehicle's driver sits in this cab.
sb_mz_cab sb_mz_driver_cab(const sb_mz_vehicle *vehicle);

// Gives each car of a train its couplings and its direction. `player` is the car that the user drives, or NULL; the
// others of its train follow its controls.
void sb_mz_wire_train(sb_mz_site *site, const sb_mz_cars *cars, const sb_mz_car *player);
// Gives the scenery the player's view. Returns the formula of the train's speed, which is `given` until a handle moves.
sb_formula sb_mz_seat_player(sb_mz_site *site, const sb_mz_car *player, sb_formula given);
