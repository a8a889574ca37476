// Every key is one of the samples. Each of a sample's numbers has its own cone of slopes, and all share the keys'
// times.
#include "sample/series.h"

#include <math.h>
#include <string.h>

#define JUMP_RATIO 2     // a step is a jump if it is this many times as steep as the lines on both sides
#define JUMP_GAP_S 0.001 // Blender merges keys that are much closer

static void add_key(sb_arena *arena, sb_keys *keys, double time, const double *value) {
    SB_PUSH(arena, &keys->times, time);
    memcpy(SB_EXTEND(arena, &keys->values, keys->width), value, keys->width * sizeof *value);
}

static void start_line(sb_series *series, uint32_t sample, const double *value) {
    add_key(series->arena, &series->keys, sample, value);
    series->start_sample = sample;
    for (uint32_t i = 0; i < series->keys.width; i++) {
        series->start[i] = value[i];
        series->cones[i] = SB_OPEN_CONE;
    }
}

// Whether the current line can be extended to `sample`, `span` steps from its start, and still pass within tolerance of
// the samples between.
static bool extend_line(sb_series *series, const double *sample, double span) {
    for (uint32_t i = 0; i < series->keys.width; i++) {
        sb_key_offset skipped = {.run = span - 1, .rise = series->latest[i] - series->start[i]};
        sb_key_offset end = {.run = span, .rise = sample[i] - series->start[i]};
        if (!sb_cone_extend(&series->cones[i], skipped, end, series->tolerance))
            return false;
    }
    return true;
}

sb_series sb_series_begin(sb_arena *arena, uint32_t width, double tolerance) {
    assert(width <= SB_SERIES_MAX_WIDTH);
    return (sb_series){.arena = arena,
                       .keys = {.width = width, .stepped = tolerance == 0},
                       .tolerance = tolerance,
                       .level = true,
                       .start = SB_NEW(arena, double, width),
                       .latest = SB_NEW(arena, double, width),
                       .cones = SB_NEW(arena, sb_slope_cone, width)};
}

void sb_series_add(sb_series *series, const double *sample) {
    uint32_t number = series->samples++, width = series->keys.width;
    if (number && series->level && sb_samples_equal(sample, series->latest, width))
        return;
    if (!number || series->keys.stepped) {
        start_line(series, number, sample);
    } else {
        double span = number - series->start_sample;
        if (span > 1 && !extend_line(series, sample, span))
            start_line(series, number - 1, series->latest);
        series->level =
            sb_samples_equal(sample, series->start, width) && sb_samples_equal(sample, series->latest, width);
    }
    memcpy(series->latest, sample, width * sizeof *sample);
}

// The largest change in one step of the line that ends at `key`; 0 if there is no such line.
static double steepness(const sb_keys *keys, uint32_t key) {
    if (key == 0 || key >= keys->times.count)
        return 0;
    double most = 0;
    for (uint32_t i = 0; i < keys->width; i++)
        most = fmax(most, fabs(sb_keys_value(keys, key)[i] - sb_keys_value(keys, key - 1)[i]));
    return most / (keys->times.at[key] - keys->times.at[key - 1]);
}

static bool jumps_to(const sb_keys *keys, uint32_t key) {
    return key && keys->times.count > 2 && keys->times.at[key] - keys->times.at[key - 1] == 1 &&
           steepness(keys, key) > JUMP_RATIO * fmax(steepness(keys, key - 1), steepness(keys, key + 1));
}

static bool only_jumps(const sb_keys *keys) {
    for (uint32_t key = 1; key < keys->times.count; key++)
        if (steepness(keys, key) > 0 && !jumps_to(keys, key))
            return false;
    return true;
}

// Adds a key just before a jump, by extrapolating the line that leads up to it.
static void add_key_before_jump(sb_arena *arena, sb_keys *out, const sb_keys *keys, uint32_t landing, double step_s) {
    double gap_s = fmin(JUMP_GAP_S, step_s / 4), value[SB_SERIES_MAX_WIDTH];
    uint32_t last = landing - 1, before = last ? last - 1 : 0;
    double share = last ? (1 - gap_s / step_s) / (keys->times.at[last] - keys->times.at[before]) : 0;
    for (uint32_t i = 0; i < keys->width; i++)
        value[i] = sb_keys_value(keys, last)[i] * (1 + share) - sb_keys_value(keys, before)[i] * share;
    add_key(arena, out, keys->times.at[landing] * step_s - gap_s, value);
}

sb_keys sb_series_finish(sb_series *series, sb_arena *arena, double step_s) {
    sb_keys *keys = &series->keys;
    if (SB_LAST(keys->times) < series->samples - 1)
        add_key(series->arena, keys, series->samples - 1, series->latest);

    sb_keys out = {.width = keys->width, .stepped = keys->stepped || only_jumps(keys)};
    for (uint32_t key = 0; key < keys->times.count; key++) {
        if (out.stepped && key && key + 1 < keys->times.count && steepness(keys, key) == 0)
            continue;
        if (!out.stepped && jumps_to(keys, key))
            add_key_before_jump(arena, &out, keys, key, step_s);
        add_key(arena, &out, keys->times.at[key] * step_s, sb_keys_value(keys, key));
    }
    return out;
}
