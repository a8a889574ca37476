// The bricks machine: objects whose sensors pulse controllers, which switch actuators, at a tick rate of their own.
// docs/bricks.md gives the rules and this layout. Enumerations go into packages: add at the end only.
#pragma once

#include "runtime/machine.h"

#define SB_LIMIT_BRICKS_DEPTH 64U        // of the hierarchy of objects
#define SB_LIMIT_BRICKS_OPERANDS 32U     // that wait at once in an expression
#define SB_LIMIT_BRICKS_SEARCH 50000000U // objects, times the bricks that may look at every one in a frame
#define SB_BRICKS_TEXT_BYTES 128U        // of a string, with its end; longer ones are cut
#define SB_BRICKS_MAX_RATE_HZ 1000

// ---- Properties and expressions

typedef enum sb_value_type {
    SB_VALUE_NONE, // a property that no actuator has made yet
    SB_VALUE_BOOL,
    SB_VALUE_INT,
    SB_VALUE_FLOAT,
    SB_VALUE_STRING,
    SB_VALUE_ERROR, // its text says which
} sb_value_type;

typedef struct sb_literal {
    sb_value_type type;
    double number;
    const char *text; // optional
} sb_literal;

typedef struct sb_property {
    sb_literal initial;
    bool timer;
    uint32_t signal; // the variable that shows it, or SB_NONE
} sb_property;

// clang-format off
typedef enum sb_term_code {
    SB_TERM_LITERAL, SB_TERM_PROPERTY, SB_TERM_SENSOR,
    SB_TERM_PLUS, SB_TERM_MINUS, SB_TERM_NOT,
    SB_TERM_OR, SB_TERM_AND,
    SB_TERM_EQUAL, SB_TERM_UNEQUAL, SB_TERM_LESS, SB_TERM_LESS_EQUAL, SB_TERM_GREATER, SB_TERM_GREATER_EQUAL,
    SB_TERM_ADD, SB_TERM_SUBTRACT, SB_TERM_MULTIPLY, SB_TERM_DIVIDE, SB_TERM_REMAINDER,
    SB_TERM_IF,
} sb_term_code;
// clang-format on

typedef struct sb_term {
    sb_term_code code;
    uint32_t index; // of a property or a sensor
    sb_literal literal;
} sb_term;

// In post-order.
typedef SB_ARRAY(sb_term) sb_expression;

static inline uint32_t sb_term_operands(sb_term_code code) {
    return (code >= SB_TERM_PLUS) + (code >= SB_TERM_OR) + (code >= SB_TERM_IF);
}

// ---- Bricks

typedef enum sb_sensor_kind {
    SB_SENSOR_ACTUATOR, // the actuator `subject` is active
    SB_SENSOR_KEY,      // `input` is not 0; one that is held on waking is no event
    SB_SENSOR_SIGNAL,   // `input` is not 0
    SB_SENSOR_MOVEMENT, // `input` has changed
    SB_SENSOR_MESSAGE,  // the mailbox `subject` or `other` holds a message
    SB_SENSOR_ALWAYS,
    SB_SENSOR_DELAY,   // false for `low` frames, then true for `high`
    SB_SENSOR_EQUAL,   // the property `subject` reads `text`, or is the float `low`
    SB_SENSOR_UNEQUAL, // the opposite
    SB_SENSOR_BETWEEN, // it lies from `low` to `high`
    SB_SENSOR_CHANGED, // its text is not that of the property `other`, which remembers it
    SB_SENSOR_RANDOM,  // a bit from the generator `subject`
    SB_SENSOR_NEAR,    // one of the crowd `subject` is within `low` metres, or `high` while it is true
    SB_SENSOR_KINDS
} sb_sensor_kind;

typedef struct sb_sensor {
    sb_sensor_kind kind;
    bool true_pulse, false_pulse, invert, level, tap;
    uint32_t skip;
    uint32_t subject, other;
    double low, high;
    bool repeat;      // of a delay
    const char *text; // optional
    sb_formula input; // optional

    uint32_t owner;         // derived
    sb_indices controllers; // derived
} sb_sensor;

typedef enum sb_gate { SB_AND, SB_NAND, SB_OR, SB_NOR, SB_XOR, SB_XNOR, SB_EXPRESSION, SB_INERT } sb_gate;

typedef struct sb_controller {
    sb_gate gate;
    uint32_t states; // it is active while its owner is in one of these
    bool priority;
    sb_indices sensors, actuators;
    sb_expression expression;

    uint32_t owner; // derived
} sb_controller;

// What each kind uses of an sb_actuator.
typedef enum sb_actuator_kind {
    SB_ACTUATOR_EVENT,      // reports `event`, `name` and `detail`, if it has an `event`
    SB_ACTUATOR_SOUND,      // the same with the value `volume`, and again with `ending` on the negative
    SB_ACTUATOR_RESTART,    // of the whole machine
    SB_ACTUATOR_STATE,      // sb_state_mode, `mask`
    SB_ACTUATOR_PROPERTY,   // sb_assign_mode, `property`, `expression`
    SB_ACTUATOR_RANDOM,     // sb_distribution, `property`, `generator`, `a`, `b`
    SB_ACTUATOR_SET,        // sb_set_mode, `signal`, `expression`
    SB_ACTUATOR_MESSAGE,    // `mailboxes`; it also reports as an event does
    SB_ACTUATOR_VISIBILITY, // SB_ACT_HIDE, SB_ACT_RECURSIVE
    SB_ACTUATOR_ADD,        // `pool`, `life_s`
    SB_ACTUATOR_END,
    SB_ACTUATOR_LOOK,    // `look`
    SB_ACTUATOR_PARENT,  // `target`, or SB_NONE to come free
    SB_ACTUATOR_MOTION,  // `move`, `turn`, SB_ACT_LOCAL, SB_ACT_LOCAL_TURN
    SB_ACTUATOR_TRACK,   // `target`, `axis`, `up_axis`, `damping`, SB_ACT_3D
    SB_ACTUATOR_CONFINE, // the coordinate `axis` from `min` to `max`; `damping`, `frames`
    SB_ACTUATOR_ORIENT,  // `axis` from `min` to `max` radians off `direction`; `damping`, `frames`
    SB_ACTUATOR_CAMERA,  // `target`, `axis`, `min`, `max`, `damping`, `height`
    SB_ACTUATOR_STEER,   // `target`, `distance`, `speed`, `axis`, SB_ACT_FLEE, SB_ACT_STOP, SB_ACT_FACE
    SB_ACTUATOR_ACTION,  // sb_play_mode, `action` to `frame_out`, `start` to `rank`, SB_ACT_CONTINUE, _ADD, _LOCAL
    SB_ACTUATOR_KINDS
} sb_actuator_kind;

typedef enum sb_state_mode { SB_STATE_SET, SB_STATE_ADD, SB_STATE_REMOVE, SB_STATE_TOGGLE } sb_state_mode;
typedef enum sb_set_mode { SB_SET_ASSIGN, SB_SET_HOLD, SB_SET_PULSE, SB_SET_TOGGLE } sb_set_mode;
// clang-format off
typedef enum sb_assign_mode {
    SB_ASSIGN_VALUE, SB_ASSIGN_ADD, SB_ASSIGN_COPY, SB_ASSIGN_TOGGLE, SB_ASSIGN_LEVEL,
} sb_assign_mode;
typedef enum sb_play_mode {
    SB_PLAY_ONCE, SB_PLAY_PING_PONG, SB_PLAY_FLIPPER, SB_PLAY_LOOP_STOP, SB_PLAY_LOOP_END, SB_PLAY_PROPERTY,
} sb_play_mode;
typedef enum sb_distribution {
    SB_DRAW_CONSTANT, SB_DRAW_COIN, SB_DRAW_CHANCE, SB_DRAW_INTEGER, SB_DRAW_POISSON, SB_DRAW_UNIFORM, SB_DRAW_NORMAL,
    SB_DRAW_EXPONENTIAL,
} sb_distribution;
// clang-format on

enum {
    SB_ACT_LOCAL = 1,
    SB_ACT_LOCAL_TURN = 2,
    SB_ACT_HIDE = 4,
    SB_ACT_RECURSIVE = 8,
    SB_ACT_3D = 16,
    SB_ACT_FLEE = 32,
    SB_ACT_STOP = 64,
    SB_ACT_FACE = 128,
    SB_ACT_CONTINUE = 256,
    SB_ACT_ADD = 512,
};

// Packages hold `refs` and `numbers`; the other members of each union are their names. Axes count X Y Z -X -Y -Z.
typedef struct sb_actuator {
    sb_actuator_kind kind;
    uint32_t mode, flags;
    // clang-format off
    union {
        uint32_t refs[4];
        uint32_t mask, signal, mailboxes[2], pool, look;
        struct { uint32_t property, generator; };
        struct { uint32_t target, axis, up_axis; };
        struct { uint32_t action, layer, frame_in, frame_out; }; // the last two are properties, or SB_NONE
    };
    union {
        double numbers[7];
        double volume, life_s;
        struct { double a, b; };
        struct { sb_vec3 move, turn; };
        struct { double min, max, damping, frames; sb_vec3 direction; };
        struct { double distance, speed; };
        struct { double start, end, rank; };
    };
    // clang-format on
    double height;
    sb_expression expression;
    const char *event, *name, *detail, *ending; // optional
    uint32_t node;                              // that an event concerns, or SB_NONE

    uint32_t owner; // derived
} sb_actuator;

// ---- Actions

// Where each channel lies among the numbers of an sb_stance.
enum { SB_STANCE_POSITION = 0, SB_STANCE_ANGLES = 3, SB_STANCE_SCALE = 6, SB_STANCE_COLOR = 9, SB_STANCE_SIZE = 13 };

// What an action can animate. Scales, turns about X, then Y, then Z, and moves.
typedef union sb_stance {
    double numbers[SB_STANCE_SIZE];
    struct {
        sb_vec3 position, angles, scale;
        double color[4];
    };
} sb_stance;

// Each point is a frame and a value. SB_CUBIC is a Bézier span through `right` and the next key's `left`.
typedef struct sb_action_key {
    float left[2], at[2], right[2];
    sb_interpolation interpolation;
} sb_action_key;

typedef struct sb_action_curve {
    uint32_t channel;
    SB_ARRAY(sb_action_key) keys; // at least one, in order; beyond them the curve is flat
} sb_action_curve;

typedef struct sb_brick_action {
    SB_ARRAY(sb_action_curve) curves;
} sb_brick_action;

// ---- Objects

typedef enum sb_brick_list { SB_PROPERTIES, SB_SENSORS, SB_CONTROLLERS, SB_ACTUATORS, SB_BRICK_LISTS } sb_brick_list;

// A pose's variables are its position, its quaternion and its scale.
enum { SB_POSE_VARIABLES = 10 };

// world = the parent's world * base * stance
typedef struct sb_brick_object {
    uint32_t parent; // SB_NONE, or below this object's own index
    sb_affine base;
    sb_stance stance;
    sb_box box; // what a near sensor feels, in its own space
    uint32_t states;
    bool hidden;
    uint32_t owns[SB_BRICK_LISTS]; // how many of each list are its own, after those of the objects before it

    // What it writes: the first of a run of variables, or SB_NONE.
    uint32_t pose_signal, color_signal, shown_signal, look_signal, states_signal;
    bool nested; // its node follows its parent's, so the pose is its stance alone; otherwise its world transform

    uint32_t first[SB_BRICK_LISTS]; // derived
    bool spare;                     // derived: it lies in a pool, and is not there until it is added
} sb_brick_object;

// `copies` runs of `size` objects, each a root and all below it.
typedef struct sb_pool {
    uint32_t first, size, copies;
} sb_pool;

// Someone that a near sensor can feel, while they have the property, if one is given.
typedef struct sb_actor {
    uint32_t object, property;
} sb_actor;

typedef struct sb_crowd {
    SB_ARRAY(sb_actor) actors;
} sb_crowd;

// An input that fills a mailbox, and the one that takes every subject, when it rises from 0.
typedef struct sb_post {
    uint32_t signal, mailboxes[2];
} sb_post;

typedef struct sb_bricks {
    double rate_hz, action_rate_hz; // logic frames and action frames a second
    uint32_t up_axis;
    SB_ARRAY(sb_brick_object) objects;
    SB_ARRAY(sb_property) properties;
    SB_ARRAY(sb_sensor) sensors;
    SB_ARRAY(sb_controller) controllers;
    SB_ARRAY(sb_actuator) actuators;
    SB_ARRAY(sb_brick_action) actions;
    SB_ARRAY(sb_pool) pools;
    SB_ARRAY(sb_crowd) crowds;
    SB_ARRAY(sb_post) posts;
    sb_indices seeds; // one for each generator
    uint32_t mailbox_count;
    uint32_t layer_count; // each belongs to one object, and they apply in rising order
} sb_bricks;

extern const sb_machine_type sb_bricks_machine;

double sb_action_curve_at(const sb_action_curve *curve, double frame);
// A rotation as turns about X, then Y, then Z; and back.
sb_quat sb_quat_of_angles(sb_vec3 angles_rad);
sb_vec3 sb_angles_of_quat(sb_quat q);
