// A ship's .events file, which names its effects and says what each shows where and when.
#pragma once

#include "formats/homeworld/ship.h"

// The particles themselves are the game's, so all that is kept of them is where and when they show.
typedef struct sb_hw_flash {
    const char *marker; // or a joint; empty for the ship's origin
    double share;       // of the effect's length; negative if it lasts as long as the effect
    sb_location where;
} sb_hw_flash;

typedef struct sb_hw_effect {
    const char *name;
    double length_s;
    bool loops;
    SB_ARRAY(sb_hw_flash) flashes;
} sb_hw_effect;

typedef struct sb_hw_effects {
    const char *path; // NULL if the ship has no .events file that can be read
    SB_ARRAY(sb_hw_effect) all;
    sb_map names; // letter case aside
} sb_hw_effects;

// The file is compiled to find its faults, and not run. If it is unusable, this says why and leaves `effects` alone.
void sb_hw_read_effects(sb_hw_ship *ship, const char *path, sb_hw_effects *effects);
