// A train as its files list it: which cars, how long, and with which objects.
#pragma once

#include "formats/formation/facts.h"
#include "formats/openbve/common/train_dat.h"

typedef struct sb_car_object {
    const char *path; // NULL if there is none
    sb_location where;
    bool reversed;
} sb_car_object;

typedef struct sb_car {
    sb_car_object body, interior;
    uint32_t interior_asset; // SB_NONE until it has been read
    sb_car_object bogies[2]; // front and rear
    double length_m, width_m, height_m;
    double front_axle_m, rear_axle_m; // ahead of the middle, before the car is reversed

    // Between this car and the next.
    sb_car_object coupler;
    double least_gap_m, most_gap_m;

    double wheelbase_m; // of its bogies; 0 if it is not given
    bool sways_when_loading;
    bool seen_from_cab; // even from a 2D one
    bool has_eye;
    sb_vec3 eye; // in our space, from the car's front end
} sb_car;

typedef struct sb_consist {
    sb_importer *importer;
    sb_train_dat dat;
    SB_ARRAY(sb_car) cars;
    uint32_t driver_car;
    bool has_unread_xml; // which has been reported
} sb_consist;

// The cars of the folder's `train.dat`, without objects.
sb_consist sb_consist_begin(sb_importer *importer, const char *folder);

// Both return false, after saying why, if the file is unusable. For an `optional` file that is only a warning.
bool sb_consist_read_extensions(sb_consist *consist, const char *path);
bool sb_consist_read_xml(sb_consist *consist, const char *path, bool optional);

// ---- Helpers for those two readers. On a fault, each warns at `where` and changes nothing.

// The car of that index, or NULL if `train.dat` has no such car. If that file gives no number of cars, the train grows
// to hold it.
sb_car *sb_consist_car(sb_consist *consist, int64_t index, sb_location where);
void sb_consist_set_object(sb_consist *consist, sb_car_object *object, sb_str name, sb_location where);
bool sb_consist_set_number(sb_consist *consist, double *number, sb_str text, sb_location where);
void sb_consist_set_size(sb_consist *consist, double *size_m, sb_str text, sb_location where);
void sb_consist_set_axles(sb_consist *consist, sb_car *car, double rear_m, double front_m, sb_location where);
void sb_consist_set_gap(sb_consist *consist, sb_car *car, double least_m, double most_m, sb_location where);

static inline bool sb_consist_is_true(sb_str text) {
    return sb_str_is_nocase(text, "true") || sb_str_is_nocase(text, "1");
}
