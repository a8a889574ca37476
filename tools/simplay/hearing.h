// How loud a source of sound is at the camera.
#pragma once

#include "simplay/render/camera.h"

// Fills in the gains of the left ear and the right, from 0 to 4.
void voice_gains(const sb_voice *voice, const view *listener, float gains[2]);
