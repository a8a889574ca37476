// The player's two modes. Both return false on a failure that the player has to report.
#pragma once

#include "simplay/player.h"

// Runs until the user closes the window.
bool run_window(player *p);
// Writes the screenshot or the frames that the flags ask for.
bool run_capture(player *p);
