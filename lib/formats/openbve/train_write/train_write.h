// Writing a train's folder: `extensions.cfg`, `train.dat`, `sound.cfg`, `panel.animated`, and the objects that they
// name.
#pragma once

#include "formats/formation/formation.h"

// `folder` is from the main file's. If it is NULL, `extensions.cfg` is the main file. Returns false after saying why.
bool sb_bve_write_train(sb_exporter *exporter, const sb_formation *formation, const char *folder);

// The text of `train.dat`. A train that has one keeps it, with what has changed since added at its end.
sb_bytes sb_bve_print_train_dat(sb_exporter *exporter, const sb_formation *formation);
