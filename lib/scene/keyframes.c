#include "scene/keyframes.h"

#include "base/geometry.h"

#include <string.h>

bool sb_keyframes_are_valid(const sb_keyframes *track, uint32_t width) {
    uint64_t count = track->times.count;
    if (!count || track->interpolations.count != count || track->values.count != count * width ||
        (track->slopes.count && track->slopes.count != 2 * count * width))
        return false;
    for (uint32_t key = 0; key < count; key++)
        if (track->interpolations.at[key] > (track->slopes.count ? SB_CUBIC : SB_LINEAR) ||
            (key && track->times.at[key] < track->times.at[key - 1]))
            return false;
    return true;
}

// The last key at or before the time, or else the first.
static size_t key_at(const sb_keyframes *track, double time) {
    size_t key = 0;
    for (uint32_t count = track->times.count; count > 1; count -= count / 2)
        key += track->times.at[key + count / 2] <= time ? count / 2 : 0;
    return key;
}

static sb_quat unit_quat(const float *q) {
    return sb_quat_unit((sb_quat){q[0], q[1], q[2], q[3]});
}

void sb_keyframes_at(const sb_keyframes *track, double time, double value[4]) {
    size_t width = sb_keyframes_width(track), key = key_at(track, time);
    const float *from = track->values.at + key * width, *to = from + width;
    for (size_t i = 0; i < width; i++)
        value[i] = from[i];
    sb_interpolation interpolation = track->interpolations.at[key];
    if (key + 1 == track->times.count || interpolation == SB_STEP || !(time > track->times.at[key]))
        return;

    double span = track->times.at[key + 1] - track->times.at[key], share = (time - track->times.at[key]) / span;
    if (interpolation == SB_CUBIC) {
        const float *slope_out = track->slopes.at + (2 * key + 1) * width, *slope_in = slope_out + width;
        for (size_t i = 0; i < width; i++)
            value[i] = sb_hermite(from[i], to[i], slope_out[i], slope_in[i], span, share);
    } else if (width == 4) {
        sb_quat q = sb_quat_slerp(unit_quat(from), unit_quat(to), share);
        memcpy(value, (const double[]){q.x, q.y, q.z, q.w}, 4 * sizeof *value);
    } else {
        for (size_t i = 0; i < width; i++)
            value[i] += ((double)to[i] - from[i]) * share;
    }
}

// A cubic span strays from its keys by less than a quarter of its length times its steeper slope.
double sb_keyframes_reach(const sb_keyframes *track) {
    double furthest = 0, overshoot = 0;
    for (size_t key = 0; key < track->times.count; key++) {
        furthest = fmax(furthest, sb_length(sb_vec3_load(track->values.at + 3 * key)));
        if (track->interpolations.at[key] != SB_CUBIC || key + 1 == track->times.count)
            continue;
        const float *slopes = track->slopes.at + 3 * (2 * key + 1);
        double steepest = fmax(sb_length(sb_vec3_load(slopes)), sb_length(sb_vec3_load(slopes + 3)));
        overshoot = fmax(overshoot, steepest * (track->times.at[key + 1] - track->times.at[key]) / 4);
    }
    return furthest + overshoot;
}
