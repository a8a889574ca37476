#include "simplay/hearing.h"

void voice_gains(const sb_voice *voice, const view *listener, float gains[2]) {
    sb_vec3 offset = sb_sub(voice->position, listener->eye);
    double distance_m = sb_length(offset);
    double gain = sb_clamp(voice->volume, 0, 4) * (distance_m > voice->radius_m ? voice->radius_m / distance_m : 1);
    double right = 0.6 * sb_dot(sb_unit_or(offset, (sb_vec3){0}), listener->right);
    gains[0] = (float)sb_clamp(gain * SB_MIN(1 - right, 1), 0, 4);
    gains[1] = (float)sb_clamp(gain * SB_MIN(1 + right, 1), 0, 4);
}
