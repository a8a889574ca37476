// Which placements of a line are near enough, along the track, to be seen.
#pragma once

#include "instance.h"

// All zero shows everything.
typedef struct sb_track_window {
    const sb_track_span *spans;
    uint32_t first_id, count; // of the asset instances that have spans
    double from_m, to_m;
} sb_track_window;

// The nodes of the model's own asset have been posed.
sb_track_window sb_track_window_of(const sb_instance *instance);

static inline bool sb_track_window_shows(const sb_track_window *window, uint32_t id) {
    if (id - window->first_id >= window->count)
        return true;
    const sb_track_span *span = &window->spans[id - window->first_id];
    return !(span->from_m < span->to_m) || (span->to_m >= window->from_m && span->from_m <= window->to_m);
}
