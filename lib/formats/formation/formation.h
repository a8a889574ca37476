// A formation: the train in a scene, whatever made it, as the writers of trains need it. It is one model that stands on
// straight track and faces +Z, with the rails at y = 0. It has OpenBVE's inputs, in the train's own directions, and
// no machines or clips. Each of its nodes belongs to one part of one vehicle.
#pragma once

#include "formats/driving.h"
#include "formats/export.h"
#include "formats/formation/facts.h"

typedef enum sb_vehicle_part {
    SB_PART_BODY,
    SB_PART_FRONT_BOGIE,
    SB_PART_REAR_BOGIE,
    SB_PART_COUPLER, // to the next vehicle
    SB_PART_CAB,
    SB_PART_INTERIOR, // another view from inside than the driver's
    SB_PART_SOUNDS,
    SB_PART_COUNT
} sb_vehicle_part;

typedef struct sb_vehicle {
    const char *name;
    sb_vehicle_facts facts; // with a size, axles and a mass, which are estimated where the source has none
    double middle_m;        // its z in the model
    bool is_turned;         // it was modelled facing the other way
    double pivots_m[2];     // of its bogies, ahead of its middle; it has both bogies or neither
    sb_indices nodes;       // in rising order
    bool has[SB_PART_COUNT];
} sb_vehicle;

// Where a node of the model belongs.
typedef struct sb_membership {
    uint32_t vehicle;
    sb_vehicle_part part;
    bool is_outside; // the driver does not see it from the seat
} sb_membership;

typedef struct sb_formation {
    sb_arena *arena;
    const char *name;
    const sb_scene *scene;
    const sb_model *model;
    sb_play play;
    const sb_membership *members; // by node id
    sb_indices focus;             // optional: the only placed assets that trials need to play, in rising order

    SB_ARRAY(sb_vehicle) vehicles; // from the front; at least one, and one has motors
    double length_m;
    uint32_t driven;            // the driver's vehicle
    sb_vec3 eye;                // from its middle
    sb_performance performance; // of the whole train; it has traction
    const char *train_dat;      // if the train came from OpenBVE; or NULL
} sb_formation;

// Finds the train in an asset of the exporter's scene. Of a scenery it is the one that the user drives, or else the
// first. What had to be guessed is reported. Returns false after saying why there is none.
bool sb_formation_find(sb_exporter *exporter, uint32_t asset, sb_formation *formation);

static inline double sb_vehicle_gap_m(const sb_vehicle *vehicle) {
    return (vehicle->facts.least_gap_m + vehicle->facts.most_gap_m) / 2;
}

// A notch's greatest acceleration, and its greatest product of acceleration and speed. Both are above 0.
typedef struct sb_traction_peaks {
    double force_m_s2, power_m2_s3;
} sb_traction_peaks;
sb_traction_peaks sb_traction_peaks_of(const sb_curve *traction);
