// The traffic machine's run-time state, and the functions that its files share.
#pragma once

#include "runtime/machines/traffic/traffic.h"

enum { SB_TRAFFIC_FRONT, SB_TRAFFIC_REAR };

typedef struct sb_traffic_train_state {
    uint32_t *trail; // a ring buffer of segments from the head back, each as its end towards the train's front
    uint32_t head, count;
    double room_m[2]; // from each end of the train to that of its trail; negative where it overhangs
    double speed;
    double place; // that it started from
    bool derailed;
    uint32_t shown; // the number of vehicles shown
    double tail_m;  // from the head to the end of the last vehicle shown

    // Only for a train that moves in steps.
    double phase; // how much of the present step has passed
    bool begun, waiting, single;
} sb_traffic_train_state;

typedef struct sb_traffic_table_state {
    sb_traffic_course course;
    bool unlocked;
} sb_traffic_table_state;

// The arrays follow this struct in the same block.
typedef struct sb_traffic_state {
    sb_traffic_train_state *trains;
    sb_traffic_table_state *tables;
    uint32_t *next; // for each end, the end that it joins; turntables change it
    bool *held;     // for each switch, whether its input held it at the last step
    uint32_t post_turn;
    bool started, reset_held, step_held;
} sb_traffic_state;

typedef struct sb_traffic {
    sb_traffic_state *state;
    const sb_traffic_data *data;
    const sb_machine_io *io;
    double *signals;
} sb_traffic;

// A train's data and its changing state, with the machine that it runs in.
typedef struct sb_traffic_journey {
    const sb_traffic *traffic;
    const sb_traffic_train *train;
    sb_traffic_train_state *now;
} sb_traffic_journey;

extern const sb_schema sb_traffic_schema;
const char *sb_traffic_prepare(sb_arena *arena, void *untyped, const sb_asset *asset);

// The current course of an end's segment, which a turntable may have moved.
const sb_traffic_course *sb_traffic_course_of(const sb_traffic *traffic, uint32_t end);
// The index of the way that a switch is set to.
uint32_t sb_traffic_switch_way(const sb_traffic *traffic, const sb_traffic_switch *fork);
// The end that a train enters on leaving by this one, as the switches stand; or SB_NONE.
uint32_t sb_traffic_beyond(const sb_traffic *traffic, uint32_t end);

// The front end of segment `index` of the train's trail, counted from the head.
uint32_t sb_traffic_journey_trail(const sb_traffic_journey *journey, uint32_t index);
// The value of the train's `place`, or 0 if it has none.
double sb_traffic_journey_place(const sb_traffic_journey *journey);
void sb_traffic_journey_start(const sb_traffic_journey *journey);
void sb_traffic_journey_advance(const sb_traffic_journey *journey, double delta_s);

static inline sb_vec3 sb_traffic_vehicle_position(const double *variables) {
    return (sb_vec3){variables[SB_TRAFFIC_VEHICLE_X], variables[SB_TRAFFIC_VEHICLE_Y], variables[SB_TRAFFIC_VEHICLE_Z]};
}

// Writes the variables of every post.
void sb_traffic_tell_posts(const sb_traffic *traffic);
