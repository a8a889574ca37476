// Lays a train out on straight track, with its nose at the origin and its cars towards -Z.
#pragma once

#include "formats/openbve/train/consist.h"
#include "formats/openbve/train/sounds.h"

// Returns the finished asset. The interiors have been read already. `sounds` may be NULL.
uint32_t sb_train_lay_out(const sb_consist *consist, const char *name, const sb_performance *performance,
                          sb_train_sounds *sounds);
