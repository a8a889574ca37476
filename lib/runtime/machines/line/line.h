// The line machine: works the signals of its asset's sb_line for one train, and drives that train from stop to stop.
//
// It moves nothing. It runs after the traffic machine, reads how far the train has come, and says how fast to go on.
#pragma once

#include "runtime/machine.h"

// The variables that it writes, which are neighbours. A limit is SB_NO_LIMIT where there is none.
enum {
    SB_LINE_POSITION, // of the train's front
    SB_LINE_SPEED,    // that the autopilot asks for
    SB_LINE_LEFT_DOORS,
    SB_LINE_RIGHT_DOORS,
    SB_LINE_LEFT_DOORS_TARGET,
    SB_LINE_RIGHT_DOORS_TARGET,
    SB_LINE_ROUTE_LIMIT,
    SB_LINE_SECTION_LIMIT,
    SB_LINE_NEXT_STATION, // that the train stops at, from 0; -1 after the last
    SB_LINE_NEXT_STATION_DISTANCE,
    SB_LINE_OUTPUTS
};

#define SB_FIRST_DWELL_S 8.0 // of a train that is put down at a stop

typedef struct sb_line_data {
    // Signals that it reads.
    uint32_t position; // where the train was put down
    uint32_t odometer; // and how far it has run since
    uint32_t speed;
    uint32_t autopilot;

    uint32_t first_output;
    uint32_t first_aspect; // variables too: one for each section

    double start_m, end_m; // of the track
    double last_m;         // where a ride ends, unless a terminus or a signal ends it sooner
    double top_speed_m_s, length_m;
    uint32_t cars;
} sb_line_data;

extern const sb_machine_type sb_line_machine;
