// The inputs that give the two colours of SB_SLOT_PAINT.
#pragma once

#include "base/str.h"

// The team's colour and then the stripe's, each as red, green and blue.
extern const char *const sb_paint_inputs[2][3];

bool sb_is_paint_input(const char *name);
