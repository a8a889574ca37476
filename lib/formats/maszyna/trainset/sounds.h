// A train's sounds, as statements of its vehicles' `.mmd` files.
#pragma once

#include "formats/maszyna/trainset/rigger.h"

typedef struct sb_mz_train_sounds {
    const char *outside; // the section `sounds:` of every vehicle, after the places that it needs; or empty
    const char *in_cab;  // lines for `internaldata:`
} sb_mz_train_sounds;

// Adds the sounds' files beside the vehicles', and reports those that MaSzyna has no place for.
sb_mz_train_sounds sb_mz_write_train_sounds(const sb_mz_workshop *shop);
