// A railway line's data: where trains stop, how fast they may go, what its signals protect, and what surrounds it.
// Everything stands at a track position, in metres along the line, and each list is in order of position.
#pragma once

#include "base/core.h"
#include "simbake/runtime.h"

#define SB_NO_TIME (-1.0)
#define SB_NO_LIMIT (-1.0)

// Where the front of a train halts.
typedef struct sb_stop {
    double position_m;
    uint32_t cars; // it is for trains of at most so many; 0 for any
} sb_stop;

typedef struct sb_station {
    const char *name;
    double position_m; // where it begins
    SB_ARRAY(sb_stop) stops;
    double arrival_s, departure_s; // times of day, or SB_NO_TIME
    double dwell_s;                // the least time for which a train stands there
    bool left_doors, right_doors;
    bool passed;       // the line's own train does not stop
    bool terminus;     // it goes no further
    bool holds_signal; // the first section after the stop is at danger until the train is about to leave
} sb_station;

// It holds until the next one.
typedef struct sb_speed_limit {
    double position_m;
    double speed_m_s; // or SB_NO_LIMIT
} sb_speed_limit;

// A stretch of line that signals protect, up to the next one. Aspects are numbers, and a higher one is less
// restrictive.
typedef struct sb_block_section {
    double position_m;
    // At least one. The first is shown while the section is occupied, and entry k while the k-th section after it is.
    sb_indices aspects;
    // In place of that count: the aspects ascend, and a free section shows the least that exceeds the next section's.
    bool value_based;
} sb_block_section;

// The speed that an aspect allows throughout its section. An aspect that has no entry sets no limit.
typedef struct sb_aspect_limit {
    uint32_t aspect;
    double speed_m_s;
} sb_aspect_limit;

// Each of these holds until the next one.
typedef struct sb_line_background {
    double position_m;
    sb_background background;
} sb_line_background;

typedef struct sb_line_light {
    double position_m;
    sb_light light;
} sb_line_light;

// The fog changes evenly from one of these to the next.
typedef struct sb_line_fog {
    double position_m;
    sb_fog fog;
} sb_line_fog;

// The track positions that a placed object reaches over. If `to_m` is not above `from_m`, it is seen from everywhere.
typedef struct sb_track_span {
    float from_m, to_m;
} sb_track_span;

typedef struct sb_line {
    SB_ARRAY(sb_station) stations;
    SB_ARRAY(sb_speed_limit) limits;
    SB_ARRAY(sb_block_section) sections;
    SB_ARRAY(sb_aspect_limit) aspect_limits;

    // The rest is seen from a viewer that travels along the line. With a `view_distance_m` of 0 there is none.
    double view_distance_m;
    uint32_t viewer_node;
    uint32_t viewer_position; // the signal that holds its track position
    SB_ARRAY(sb_line_background) backgrounds;
    SB_ARRAY(sb_line_light) lights;
    SB_ARRAY(sb_line_fog) fogs;
    // For the asset's first so many placements. A camera near the viewer sees only those within the view distance
    // along the track, which lets a line loop back through its own scenery.
    SB_ARRAY(sb_track_span) spans;
} sb_line;

extern const struct sb_schema sb_line_schema;

// For the validator: NULL, or what is wrong with the line of an asset that has so many nodes and signals.
const char *sb_line_problem(const sb_line *line, uint32_t nodes, uint32_t signals, uint32_t images);

// The speed that an aspect allows, or SB_NO_LIMIT.
static inline double sb_line_aspect_limit(const sb_line *line, double aspect) {
    for (uint32_t i = line->aspect_limits.count; i-- > 0;)
        if (line->aspect_limits.at[i].aspect == aspect)
            return line->aspect_limits.at[i].speed_m_s;
    return SB_NO_LIMIT;
}

// What a section shows while it is free, if the nearest one at danger is `ahead` sections on.
static inline double sb_section_free_aspect(const sb_block_section *section, uint32_t ahead, double next_aspect) {
    uint32_t index = section->value_based ? 0 : SB_MIN(ahead, section->aspects.count - 1);
    while (section->value_based && index + 1 < section->aspects.count && section->aspects.at[index] <= next_aspect)
        index++;
    return section->aspects.at[index];
}

// Where a train of so many cars halts at a station that has a stop: at the first that is long enough, or else the last.
static inline double sb_station_stop(const sb_station *station, uint32_t cars) {
    const sb_stop *stop = station->stops.at;
    while (stop + 1 < station->stops.at + station->stops.count && stop->cars && stop->cars < cars)
        stop++;
    return stop->position_m;
}
