// The four tables of `train.dat` that say, for each speed, which motor sound plays and how: two under power, and two
// while the motors brake.
#pragma once

#include "formats/openbve/common/train_dat.h"

// One sound of one table. Both curves are over the speed in m/s, and live in the scene's arena.
typedef struct sb_motor_voice {
    int32_t number; // which `sound.cfg` or a file's name gives a sound
    bool braking;
    sb_curve volume, pitch;
} sb_motor_voice;
typedef SB_ARRAY(sb_motor_voice) sb_motor_voices;

sb_motor_voices sb_motor_voices_read(sb_importer *importer, const sb_train_dat *dat);
