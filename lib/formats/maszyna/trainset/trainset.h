// Writing a train for MaSzyna: a folder in `dynamic` with a type of vehicle for each kind of car, and the trainset that
// couples them.
#pragma once

#include "formats/formation/formation.h"

typedef struct sb_mz_trainset_place {
    const char *root;   // of the installation, from the main file's folder: empty, or some `../`
    const char *folder; // below `dynamic`
    const char *name;   // of the driver's type, which the other files are named after
    const char *track;
    double offset_m; // of the train's nose along that track
    double gauge_m;
    bool is_main; // the driver's `.mmd` is the exporter's main file, and the others go beside it
} sb_mz_trainset_place;

// Adds the vehicles' files to the exporter, and prints the trainset, which belongs after a scenery's `FirstInit`.
// Returns false after saying why.
bool sb_mz_write_trainset(sb_exporter *exporter, const sb_formation *formation, const sb_mz_trainset_place *place,
                          sb_writer *scenery);

// The writer of `.mmd`: the vehicles, and a scenery with a straight line to drive them on.
bool sb_mz_write_train(sb_exporter *exporter);
