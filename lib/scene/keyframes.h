// Vector tracks: a keyframed translation or rotation, whose components share their times and so one search.
#pragma once

#include "scene/formula.h"

// At least one key, in order of time; of two at one time the later holds from there on. Outside them the value stays.
// A value is 3 numbers, or 4 for a quaternion, whose linear spans are spherical.
typedef struct sb_keyframes {
    SB_ARRAY(double) times;
    SB_ARRAY(uint8_t) interpolations; // an sb_interpolation for each key: how the track goes on to the next
    SB_ARRAY(float) values;
    SB_ARRAY(float) slopes; // none unless some span is cubic; then for each key, its slopes in and then its slopes out
} sb_keyframes;

static inline uint32_t sb_keyframes_width(const sb_keyframes *track) {
    return track->values.count / track->times.count;
}

// Whether the track holds together, with values of this width.
bool sb_keyframes_are_valid(const sb_keyframes *track, uint32_t width);

// Fills in as many numbers as the track is wide. A quaternion is not normalised.
void sb_keyframes_at(const sb_keyframes *track, double time, double value[4]);

// A bound on the length of a translation track's value.
double sb_keyframes_reach(const sb_keyframes *track);
