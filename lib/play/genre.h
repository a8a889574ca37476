// What kind of thing a model is, which decides how a player shows it and which files an export makes.
#pragma once

#include "simbake/runtime.h"

typedef enum sb_genre {
    SB_GENRE_OBJECT,
    SB_GENRE_VEHICLE, // a lone car, bogie or road vehicle: something that reads its own speed
    SB_GENRE_TRAIN,   // a whole train, or a rail vehicle with its controls
    SB_GENRE_SHIP,
    SB_GENRE_WORLD, // a route or a scenery with tracks
} sb_genre;

// Vehicles, trains and ships face +Z.
sb_genre sb_model_genre(const sb_model *model);
