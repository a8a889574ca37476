// The player's two modes. Both return false on a failure that the player has to report.
#pragma once

#include "simplay/session.h"

// Runs until the user closes the window.
bool run_window(session *s);
// Writes the screenshot or the frames that the flags ask for.
bool run_capture(player *p);
