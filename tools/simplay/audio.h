// Plays a model's sounds as the camera would hear them.
#pragma once

#include "simbake/base/diag.h"
#include "simplay/render/camera.h"

typedef struct audio audio;

// Opens the mixer, which is closed when `arena` is freed. Returns NULL if the model has no sounds or the machine no
// audio device. A damaged sound gets a warning about `file`.
audio *audio_open(sb_arena *arena, const sb_model *model, const char *file, sb_diags *diags);

// Brings the mixer up to date with the instance's voices. Unless `audible`, sounds are paused.
void audio_update(audio *mixer, sb_instance *instance, const view *listener, bool audible);
