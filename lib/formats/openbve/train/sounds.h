// A train's sounds, as emitters whose volume and pitch are formulas over a car's inputs.
#pragma once

#include "formats/driving.h"
#include "formats/openbve/train/motor_sounds.h"
#include "formats/openbve/train/sound_files.h"

typedef struct sb_train_sounds {
    sb_sound_files files;
    sb_motor_voices motors;
    const sb_performance *performance;
    sb_map assets; // a kind of car, to its asset plus 1; 0 if it is silent
} sb_train_sounds;

// As in OpenBVE, the doors in `performance` then take as long as their sounds do.
sb_train_sounds sb_train_sounds_read(sb_importer *importer, const char *folder, const sb_train_dat *dat,
                                     sb_performance *performance);

// What decides a car's sounds.
typedef struct sb_sounding_car {
    bool has_motors, has_driver;
    sb_vec3 eye, front; // from the middle of the driver's car
} sb_sounding_car;

// An asset for the middle of such a car, or SB_NONE if it is silent.
uint32_t sb_train_sounds_asset(sb_train_sounds *sounds, const sb_sounding_car *car);
