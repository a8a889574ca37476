// Evenly spaced samples, reduced to keys as they arrive.
#pragma once

#include "analysis/key_reduction.h"

#define SB_SERIES_MAX_WIDTH 8U

// Times rise from 0 to that of the last sample.
typedef struct sb_keys {
    uint32_t width; // numbers in a value
    bool stepped;   // each value holds until the next key; otherwise straight lines join them
    SB_ARRAY(double) times;
    SB_ARRAY(double) values;
} sb_keys;

typedef struct sb_series {
    sb_arena *arena;
    sb_keys keys; // their times are sample numbers
    double tolerance;
    uint32_t samples;
    uint32_t start_sample; // these two repeat the last key, which is far from them in memory
    double *start;
    bool level;           // every sample since the last key equals that key
    double *latest;       // the last sample
    sb_slope_cone *cones; // for each number, from the last key past every sample before `latest`
} sb_series;

// Every number of every sample will lie within `tolerance` of the keys. With 0 they are exact, and stepped.
sb_series sb_series_begin(sb_arena *arena, uint32_t width, double tolerance);
void sb_series_add(sb_series *series, const double *sample);
// Brings a series whose samples have all been equal up to that many of them.
static inline void sb_series_hold(sb_series *series, uint32_t samples) {
    assert(series->samples == samples || (series->level && series->keys.times.count == 1));
    series->samples = samples;
}
// Returns the keys of a series of at least one sample, in `arena`. A series that only ever jumps comes out stepped. In
// any other, a jump becomes two keys a quarter of a step apart or less, so that the interpolation is not visible.
sb_keys sb_series_finish(sb_series *series, sb_arena *arena, double step_s);

static inline const double *sb_keys_value(const sb_keys *keys, uint32_t key) {
    return keys->values.at + (size_t)key * keys->width;
}

static inline bool sb_samples_equal(const double *a, const double *b, uint32_t width) {
    for (uint32_t i = 0; i < width; i++)
        if (a[i] != b[i])
            return false;
    return true;
}
