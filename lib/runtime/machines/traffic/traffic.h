// The traffic machine: trains on a network of segments, switches and turntables. It is kinematics only.
//
// Segment s has the ends 2s and 2s + 1, so `end ^ 1` is the other one. A train remembers the segments that it lies on,
// its trail, and only its leading end ever chooses a way, so no switch can split a train.
#pragma once

#include "runtime/machine.h"

// ---- Geometry

// The cubic Bezier curve through ends[0] + controls[0] and ends[1] + controls[1]; straight if both controls are zero.
typedef struct sb_traffic_course {
    sb_vec3 ends[2], controls[2];
    double roll_rad[2]; // positive leans to the right, going from the first end to the second
    double length_m;
} sb_traffic_course;

typedef struct sb_traffic_point {
    sb_vec3 position;
    sb_vec3 forward; // of unit length; zero on a course that has no length
    double roll_rad;
} sb_traffic_point;

bool sb_traffic_course_is_straight(const sb_traffic_course *course);
// These two take the curve's parameter, from 0 to 1.
sb_traffic_point sb_traffic_course_at(const sb_traffic_course *course, double t);
double sb_traffic_course_length_to(const sb_traffic_course *course, double t);
// By arc length from the first end. Beyond either end it goes straight on.
sb_traffic_point sb_traffic_course_along(const sb_traffic_course *course, double along_m);

#define SB_TRAFFIC_JOIN_TOLERANCE_M 0.02
// Whether two ends are within that tolerance on each axis.
bool sb_traffic_ends_meet(sb_vec3 a, sb_vec3 b);

// ---- The network

enum { SB_TRAFFIC_CARRIES_TRAINS = 1, SB_TRAFFIC_CARRIES_CARS = 2, SB_TRAFFIC_CARRIES_BOATS = 4 };

// What the trains on a segment do. A train with a driver also sets its bit times SB_TRAFFIC_MOTION_DRIVEN.
enum {
    SB_TRAFFIC_MOTION_STANDS = 1,
    SB_TRAFFIC_MOTION_TO_FIRST = 2,
    SB_TRAFFIC_MOTION_TO_SECOND = 4,
    SB_TRAFFIC_MOTION_DRIVEN = 8
};

// What a segment reports about its trains: variables, or SB_NONE, which several segments may share. They become 0 as
// the last train leaves.
enum { SB_TRAFFIC_SENSED_OCCUPIED, SB_TRAFFIC_SENSED_SECTION, SB_TRAFFIC_SENSED_MOTION, SB_TRAFFIC_SENSED_COUNT };

typedef struct sb_traffic_segment {
    sb_traffic_course course;
    uint32_t next[2]; // on leaving by each end, the end by which a train goes on; or SB_NONE
    uint32_t carries;
    double width_m;
    uint32_t semaphores[2]; // signals, or SB_NONE: while one is not 0, no train sets off towards that end
    uint32_t sensors[SB_TRAFFIC_SENSED_COUNT]; // the first two become 1, the last gets SB_MOTION_ bits
    bool damaged;                              // any vehicle that moves on it derails

    // Derived when the machine is prepared; SB_NONE for none.
    uint32_t switches[2]; // for each end, the switch that has it as a way
    uint32_t table, first_mark;
} sb_traffic_segment;

// What a train does when it comes along a way that the switch is not set for.
typedef enum sb_traffic_trailing {
    SB_TRAFFIC_TRAILING_RUNS,
    SB_TRAFFIC_TRAILING_WAITS,
    SB_TRAFFIC_TRAILING_THROWS
} sb_traffic_trailing;

// A switch has several ways, of which one is set. A train that would enter any of the ways enters the one that is set.
typedef struct sb_traffic_switch {
    sb_indices ways; // the segment ends that it chooses between
    uint32_t state;  // a variable, which others may write too: the way that is set, from 0
    uint32_t input;  // forces that way, from 1; any other number returns the switch to its initial state
    sb_traffic_trailing trailing;
} sb_traffic_switch;

// While a turntable is unlocked, its segment joins nothing and follows the formulas. Locking joins it to the docks that
// it meets.
typedef struct sb_traffic_turntable {
    uint32_t segment;
    uint32_t unlocked; // a signal
    uint32_t joined;   // a variable: 1 if the last locking joined the first end, plus 2 for the second; 0 if unlocked
    sb_formula heading_rad, shift_x, shift_y, shift_z;
    sb_indices docks; // the segment ends that it can join
} sb_traffic_turntable;

// A detector beside the track, such as a level crossing's, which measures the distance to trains. Both variables read
// SB_TRAFFIC_NO_TRAIN_M while there is none.
typedef struct sb_traffic_post {
    sb_vec3 position;
    uint32_t distance;       // to the middle of the nearest vehicle
    uint32_t track_distance; // along the ways as they are set: positive before a train, 0 beside it, negative behind
} sb_traffic_post;
#define SB_TRAFFIC_NO_TRAIN_M 10000.0

// The point of a segment at which a train passes a post.
typedef struct sb_traffic_mark {
    uint32_t post, segment;
    double along_m;
    uint32_t next; // derived: the next mark on the same segment
} sb_traffic_mark;

// What the source says of a place on the track. It changes nothing in playback, and is kept for writers.
typedef enum sb_traffic_sign_kind {
    SB_SIGN_NAME,   // the segment goes by this name, among others
    SB_SIGN_LIMIT,  // of the whole segment, in both directions
    SB_SIGN_START,  // the front of a train stands here, whether or not its vehicles could be read
    SB_SIGN_STOP,   // of a station
    SB_SIGN_SIGNAL, // whose `node` has the placement that shows it, by the input `section`
} sb_traffic_sign_kind;

typedef struct sb_traffic_sign {
    sb_traffic_sign_kind kind;
    uint32_t segment;
    double along_m;
    bool backwards;   // it is for trains that go towards the first end
    const char *name; // optional
    double speed_m_s;
    uint32_t node; // or SB_NONE
} sb_traffic_sign;

// ---- Trains

// The offsets of a vehicle's consecutive variables. Its node turns by the heading about Y, then by the pitch about X
// and the roll about Z. Speed and odometer are positive towards the vehicle's own front.
enum {
    SB_TRAFFIC_VEHICLE_X,
    SB_TRAFFIC_VEHICLE_Y,
    SB_TRAFFIC_VEHICLE_Z,
    SB_TRAFFIC_VEHICLE_HEADING,
    SB_TRAFFIC_VEHICLE_PITCH,
    SB_TRAFFIC_VEHICLE_ROLL,
    SB_TRAFFIC_VEHICLE_SPEED,
    SB_TRAFFIC_VEHICLE_ODOMETER,
    SB_TRAFFIC_VEHICLE_FRONT_SWIVEL,
    SB_TRAFFIC_VEHICLE_REAR_SWIVEL,
    SB_TRAFFIC_VEHICLE_DERAILED,
    SB_TRAFFIC_VEHICLE_VARIABLES
};

#define SB_TRAFFIC_GAUGE_TOLERANCE 0.1 // the share of its gauge by which a vehicle's track may be off

typedef struct sb_traffic_vehicle {
    uint32_t node, first_variable;
    double back_m; // from the train's head to its middle
    double length_m, bogie_spacing_m;
    double shift_m; // to the train's right
    bool turned;
    uint32_t runs_on;         // SB_CARRIES_ bits; with none it never derails
    double gauge_m, height_m; // 0 turns off the test of the gauge, or of the speed in curves
} sb_traffic_vehicle;

typedef enum sb_traffic_movement {
    SB_TRAFFIC_ROLLS,        // `speed` is in metres a second, and negative for backwards
    SB_TRAFFIC_STEPS,        // it is in segments a second, and each vehicle keeps one segment behind the last
    SB_TRAFFIC_STEPS_SPACED, // the same, but the vehicles keep to their `back_m`
} sb_traffic_movement;

#define SB_LIMIT_TRAIL 4096U // segments under one train

typedef struct sb_traffic_train {
    SB_ARRAY(sb_traffic_vehicle) vehicles;
    sb_traffic_movement movement;
    sb_formula speed;
    uint32_t segment; // it starts facing the second end, with its head `along_m` from the first
    double along_m;
    double length_m; // from the head to the last bogie
    uint32_t trail;  // the most segments that it remembers
    uint32_t wagons; // a signal, or SB_NONE for all: posts see only so many vehicles after the first
    bool driven;
    bool runs_off; // it does not stop at an unconnected end
    // Optional, in place of `segment` and `along_m`: the number of a segment, plus the share of its length. Whenever
    // the value changes, the train starts again from there.
    sb_formula place;
} sb_traffic_train;

typedef struct sb_traffic_data {
    SB_ARRAY(sb_traffic_segment) segments;
    SB_ARRAY(sb_traffic_switch) switches;
    SB_ARRAY(sb_traffic_turntable) tables;
    SB_ARRAY(sb_traffic_post) posts;
    SB_ARRAY(sb_traffic_mark) marks;
    SB_ARRAY(sb_traffic_train) trains;

    // Signals, or SB_NONE.
    uint32_t reset; // on rising, trains and switches are as at the start
    uint32_t step;  // on rising, stepping trains without speed make one move

    SB_ARRAY(sb_traffic_sign) signs;
} sb_traffic_data;

extern const sb_machine_type sb_traffic_machine;
