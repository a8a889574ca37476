// What a train's files say of a vehicle that its meshes do not show. Readers keep it in the metadata of the vehicle's
// node or asset, so that it comes through packages and glTF to the writers of trains.
#pragma once

#include "scene/scene.h"

#define SB_LIMIT_CARS 1000U

// A figure that is not known is 0, and a mark is 0 or 1. Front and rear are the train's.
typedef struct sb_vehicle_facts {
    double length_m, width_m, height_m;
    double least_gap_m, most_gap_m;   // to the next vehicle
    double front_axle_m, rear_axle_m; // ahead of the middle: the axles, or the pivots of the bogies
    double wheelbase_m;               // of a bogie
    double gauge_m, mass_kg;
    double has_motors, sways_when_loading, is_seen_from_cab;
} sb_vehicle_facts;

void sb_vehicle_facts_store(sb_arena *arena, sb_metadata *metadata, const sb_vehicle_facts *facts);
// Returns false, and leaves `facts` alone, if the metadata has none.
bool sb_vehicle_facts_load(const sb_metadata *metadata, sb_vehicle_facts *facts);

// The key under which an OpenBVE train's asset has the text of its `train.dat`.
#define SB_KEY_TRAIN_DAT "openbve.train_dat"
