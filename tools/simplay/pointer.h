// Where the pointer is, as inputs of the model: `mouse.x`, `mouse.y`, `hover.Door` and the like.
#pragma once

#include "simplay/player.h"

// In the picture's pixels. Outside it, the pointer is over nothing. Feeds only the inputs that the model has.
void feed_pointer(player *p, double x, double y);
