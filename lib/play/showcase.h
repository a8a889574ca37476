// The show: an automatic demonstration of a model, for when the user gives no inputs.
#pragma once

#include "play/run.h"

// A drive that takes each input through its range and back, so that it can loop. Play it with the dampers settled.
// It has a row for each step at `rate_hz`, and leaves alone the inputs that measure the camera or follow others.
sb_drive sb_showcase(sb_arena *arena, const sb_model *model, double rate_hz);
