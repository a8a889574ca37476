// The bricks machine: objects whose sensors pulse controllers, which switch actuators, at a tick rate of their own.
// docs/bricks.md gives the rules. Enumerations go into packages: add at the end only.
#pragma once

#include "runtime/machine.h"

#define SB_LIMIT_BRICKS_DEPTH 64U        // of the hierarchy of objects
#define SB_LIMIT_BRICKS_OPERANDS 32U     // the depth of an expression's stack
#define SB_LIMIT_BRICKS_SEARCH 50000000U // objects, times the bricks that may look at every one in a frame; and curves
#define SB_LIMIT_BRICKS_SCENES 256U
#define SB_BRICKS_TEXT_BYTES 128U // of a string, with its NUL; longer ones are cut
#define SB_BRICKS_MAX_RATE_HZ 1000

// ---- Properties and expressions

typedef enum sb_brick_value_type {
    SB_BRICK_VALUE_NONE, // a property that no actuator has created yet
    SB_BRICK_VALUE_BOOL,
    SB_BRICK_VALUE_INT,
    SB_BRICK_VALUE_FLOAT,
    SB_BRICK_VALUE_STRING,
    SB_BRICK_VALUE_ERROR, // the value's text is the message
} sb_brick_value_type;

typedef struct sb_brick_literal {
    sb_brick_value_type type;
    double number;
    const char *text; // optional
} sb_brick_literal;

typedef struct sb_brick_property {
    sb_brick_literal initial;
    bool timer;
    uint32_t signal; // the variable that publishes its value, or SB_NONE

    uint32_t owner; // derived
} sb_brick_property;

// clang-format off
typedef enum sb_brick_term_code {
    SB_BRICK_TERM_LITERAL, SB_BRICK_TERM_PROPERTY, SB_BRICK_TERM_SENSOR,
    SB_BRICK_TERM_PLUS, SB_BRICK_TERM_MINUS, SB_BRICK_TERM_NOT,
    SB_BRICK_TERM_OR, SB_BRICK_TERM_AND,
    SB_BRICK_TERM_EQUAL, SB_BRICK_TERM_UNEQUAL, SB_BRICK_TERM_LESS, SB_BRICK_TERM_LESS_EQUAL, SB_BRICK_TERM_GREATER, SB_BRICK_TERM_GREATER_EQUAL,
    SB_BRICK_TERM_ADD, SB_BRICK_TERM_SUBTRACT, SB_BRICK_TERM_MULTIPLY, SB_BRICK_TERM_DIVIDE, SB_BRICK_TERM_REMAINDER,
    SB_BRICK_TERM_IF,
} sb_brick_term_code;
// clang-format on

typedef struct sb_brick_term {
    sb_brick_term_code code;
    uint32_t index; // of a property or a sensor
    sb_brick_literal literal;
} sb_brick_term;

// An expression's terms, in post-order.
typedef SB_ARRAY(sb_brick_term) sb_brick_expression;

static inline uint32_t sb_brick_term_operands(sb_brick_term_code code) {
    return (code >= SB_BRICK_TERM_PLUS) + (code >= SB_BRICK_TERM_OR) + (code >= SB_BRICK_TERM_IF);
}

// ---- Bricks

typedef enum sb_brick_sensor_kind {
    SB_BRICK_SENSOR_ACTUATOR, // the actuator `subject` is active
    SB_BRICK_SENSOR_KEY,      // `input` is not 0; a key that is already down at activation is no event
    SB_BRICK_SENSOR_SIGNAL,   // `input` is not 0
    SB_BRICK_SENSOR_MOVEMENT, // `input` has changed
    SB_BRICK_SENSOR_MESSAGE,  // the mailbox `subject` or `other` holds a message
    SB_BRICK_SENSOR_ALWAYS,
    SB_BRICK_SENSOR_DELAY,   // false for `low` frames, then true for `high`
    SB_BRICK_SENSOR_EQUAL,   // the property `subject` reads `text`, or is the float `low`
    SB_BRICK_SENSOR_UNEQUAL, // the opposite
    SB_BRICK_SENSOR_BETWEEN, // it lies from `low` to `high`
    SB_BRICK_SENSOR_CHANGED, // its text is not that of the property `other`, which remembers it
    SB_BRICK_SENSOR_RANDOM,  // a bit from the generator `subject`
    SB_BRICK_SENSOR_NEAR,    // one of the actor set `subject` is within `low` metres, or `high` while it is true
    SB_BRICK_SENSOR_KINDS
} sb_brick_sensor_kind;

typedef struct sb_brick_sensor {
    sb_brick_sensor_kind kind;
    bool true_pulse, false_pulse, invert, level, tap;
    uint32_t skip;
    uint32_t subject, other;
    double low, high;
    bool repeat;      // of a delay
    const char *text; // optional
    sb_formula input; // optional

    uint32_t owner;         // derived
    sb_indices controllers; // derived
} sb_brick_sensor;

typedef enum sb_brick_gate {
    SB_BRICK_GATE_AND,
    SB_BRICK_GATE_NAND,
    SB_BRICK_GATE_OR,
    SB_BRICK_GATE_NOR,
    SB_BRICK_GATE_XOR,
    SB_BRICK_GATE_XNOR,
    SB_BRICK_GATE_EXPRESSION,
    SB_BRICK_GATE_INERT
} sb_brick_gate;

typedef struct sb_brick_controller {
    sb_brick_gate gate;
    uint32_t states; // it is active while its owner is in one of these
    bool priority;
    sb_indices sensors, actuators;
    sb_brick_expression expression;

    uint32_t owner; // derived
} sb_brick_controller;

// What each kind uses of an sb_brick_actuator.
typedef enum sb_brick_actuator_kind {
    SB_BRICK_ACTUATOR_EVENT,      // reports `event`, `name` and `detail`, if it has an `event`
    SB_BRICK_ACTUATOR_SOUND,      // the same with the value `volume`, and again with `ending` on a negative pulse
    SB_BRICK_ACTUATOR_RESTART,    // of the whole machine
    SB_BRICK_ACTUATOR_STATE,      // sb_brick_state_mode, `mask`
    SB_BRICK_ACTUATOR_PROPERTY,   // sb_brick_assign_mode, `property`, `expression`
    SB_BRICK_ACTUATOR_RANDOM,     // sb_brick_distribution, `property`, `generator`, `a`, `b`
    SB_BRICK_ACTUATOR_SET,        // sb_brick_set_mode, `signal`, `expression`
    SB_BRICK_ACTUATOR_MESSAGE,    // `mailboxes`; it also reports as an event does
    SB_BRICK_ACTUATOR_VISIBILITY, // SB_BRICK_FLAG_HIDE, SB_BRICK_FLAG_RECURSIVE
    SB_BRICK_ACTUATOR_ADD,        // `pool`, `life_s`
    SB_BRICK_ACTUATOR_END,
    SB_BRICK_ACTUATOR_LOOK,       // `look`
    SB_BRICK_ACTUATOR_PARENT,     // `target`, or SB_NONE to detach
    SB_BRICK_ACTUATOR_MOTION,     // `move`, `turn`, SB_BRICK_FLAG_LOCAL, SB_BRICK_FLAG_LOCAL_TURN
    SB_BRICK_ACTUATOR_TRACK,      // `target`, `axis`, `up_axis`, `damping`, SB_BRICK_FLAG_3D
    SB_BRICK_ACTUATOR_CONFINE,    // the coordinate `axis` from `min` to `max`; `damping`, `frames`
    SB_BRICK_ACTUATOR_ORIENT,     // `axis` from `min` to `max` radians off `direction`; `damping`, `frames`
    SB_BRICK_ACTUATOR_CAMERA,     // `target`, `axis`, `min`, `max`, `damping`, `height`
    SB_BRICK_ACTUATOR_STEER,      // `target`, `distance`, `speed`, `axis`, SB_BRICK_FLAG_FLEE, _STOP, _FACE
    SB_BRICK_ACTUATOR_ACTION,     // sb_brick_play_mode, `action` to `frame_out`, `start` to `blend_in`, and the flags
                                  // CONTINUE, ADD and LOCAL
    SB_BRICK_ACTUATOR_MOUSE_LOOK, // for the pointer's x and y: `axes`, `turns`, `limits`, and LOCAL and LOCAL_TURN
    SB_BRICK_ACTUATOR_SCENE,      // sb_brick_scene_mode, `scene`, `camera`; it also reports as an event does
    SB_BRICK_ACTUATOR_KINDS
} sb_brick_actuator_kind;

typedef enum sb_brick_state_mode {
    SB_BRICK_STATE_SET,
    SB_BRICK_STATE_ADD,
    SB_BRICK_STATE_REMOVE,
    SB_BRICK_STATE_TOGGLE
} sb_brick_state_mode;
typedef enum sb_brick_set_mode {
    SB_BRICK_SET_ASSIGN,
    SB_BRICK_SET_HOLD,
    SB_BRICK_SET_PULSE,
    SB_BRICK_SET_TOGGLE
} sb_brick_set_mode;
// clang-format off
typedef enum sb_brick_assign_mode {
    SB_BRICK_ASSIGN_VALUE, SB_BRICK_ASSIGN_ADD, SB_BRICK_ASSIGN_COPY, SB_BRICK_ASSIGN_TOGGLE, SB_BRICK_ASSIGN_LEVEL,
} sb_brick_assign_mode;
typedef enum sb_brick_play_mode {
    SB_BRICK_PLAY_ONCE, SB_BRICK_PLAY_PING_PONG, SB_BRICK_PLAY_FLIPPER, SB_BRICK_PLAY_LOOP_STOP, SB_BRICK_PLAY_LOOP_END, SB_BRICK_PLAY_PROPERTY,
} sb_brick_play_mode;
typedef enum sb_brick_scene_mode {
    SB_BRICK_SCENE_REPLACE, SB_BRICK_SCENE_CAMERA, SB_BRICK_SCENE_ADD_OVERLAY, SB_BRICK_SCENE_ADD_BACKGROUND, SB_BRICK_SCENE_REMOVE,
    SB_BRICK_SCENE_SUSPEND, SB_BRICK_SCENE_RESUME,
} sb_brick_scene_mode;
typedef enum sb_brick_distribution {
    SB_BRICK_DRAW_CONSTANT, SB_BRICK_DRAW_COIN, SB_BRICK_DRAW_CHANCE, SB_BRICK_DRAW_INTEGER, SB_BRICK_DRAW_POISSON, SB_BRICK_DRAW_UNIFORM, SB_BRICK_DRAW_NORMAL,
    SB_BRICK_DRAW_EXPONENTIAL,
} sb_brick_distribution;
// clang-format on

enum {
    SB_BRICK_FLAG_LOCAL = 1,
    SB_BRICK_FLAG_LOCAL_TURN = 2,
    SB_BRICK_FLAG_HIDE = 4,
    SB_BRICK_FLAG_RECURSIVE = 8,
    SB_BRICK_FLAG_3D = 16,
    SB_BRICK_FLAG_FLEE = 32,
    SB_BRICK_FLAG_STOP = 64,
    SB_BRICK_FLAG_FACE = 128,
    SB_BRICK_FLAG_CONTINUE = 256,
    SB_BRICK_FLAG_ADD = 512,
};

// Packages store `refs` and `numbers`; the other members of each union are aliases of those. Axes are numbered in the
// order X Y Z -X -Y -Z.
typedef struct sb_brick_actuator {
    sb_brick_actuator_kind kind;
    uint32_t mode, flags;
    // clang-format off
    union {
        uint32_t refs[4];
        uint32_t mask, signal, mailboxes[2], pool, look, axes[2];
        struct { uint32_t scene, camera; };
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
        struct { double start, end, rank, blend_in; };
        struct { double turns[2], limits[2][2]; }; // radians for the whole picture; the least and most, or 0
    };
    // clang-format on
    double height;
    sb_brick_expression expression;
    const char *event, *name, *detail, *ending; // optional
    uint32_t node;                              // that an event concerns, or SB_NONE

    uint32_t owner; // derived
} sb_brick_actuator;

// ---- Actions

// Where each channel lies among the numbers of an sb_brick_transform.
enum {
    SB_BRICK_TRANSFORM_POSITION = 0,
    SB_BRICK_TRANSFORM_ANGLES = 3,
    SB_BRICK_TRANSFORM_SCALE = 6,
    SB_BRICK_TRANSFORM_COLOR = 9,
    SB_BRICK_TRANSFORM_SIZE = 13
};
// A curve's further channels: a quaternion's x, y, z and w, and the weight of each shape.
enum {
    SB_BRICK_CHANNEL_QUATERNION = SB_BRICK_TRANSFORM_SIZE,
    SB_BRICK_CHANNEL_SHAPE = SB_BRICK_CHANNEL_QUATERNION + 4
};

// What an action can animate. It applies in this order: scale, turns about X, Y and Z, and translation.
typedef union sb_brick_transform {
    double numbers[SB_BRICK_TRANSFORM_SIZE];
    struct {
        sb_vec3 position, angles, scale;
        double color[4];
    };
} sb_brick_transform;

// Each point is a frame and a value. SB_CUBIC is a Bézier span through `right` and the next key's `left`.
typedef struct sb_brick_action_key {
    float left[2], at[2], right[2];
    sb_interpolation interpolation;
} sb_brick_action_key;

typedef struct sb_brick_action_curve {
    uint32_t channel;
    SB_ARRAY(sb_brick_action_key) keys; // at least one, in order; beyond them the curve is flat
    uint32_t part;                      // it works the object so many places after the one that plays it: a bone
} sb_brick_action_curve;

typedef struct sb_brick_action {
    SB_ARRAY(sb_brick_action_curve) curves; // those of one part are neighbours
} sb_brick_action;

// ---- Objects

typedef enum sb_brick_category {
    SB_BRICK_PROPERTIES,
    SB_BRICK_SENSORS,
    SB_BRICK_CONTROLLERS,
    SB_BRICK_ACTUATORS,
    SB_BRICK_CATEGORIES
} sb_brick_category;

// A pose's variables are its position, its quaternion and its scale.
enum { SB_BRICK_POSE_VARIABLES = 10 };

// world = the parent's world * base * transform
typedef struct sb_brick_object {
    uint32_t parent; // SB_NONE, or below this object's own index
    sb_affine base;
    sb_brick_transform transform;
    sb_box box; // the bounds that a near sensor tests, in its own space
    uint32_t states;
    bool hidden;
    uint32_t owns[SB_BRICK_CATEGORIES]; // its number of items in each list; they follow those of the objects before it

    // The object's output variables: each is the first of a consecutive run, or SB_NONE.
    uint32_t pose_signal, color_signal, shown_signal, look_signal, states_signal;
    bool nested; // its node follows its parent's, so the pose is its transform alone; otherwise its world transform
    uint32_t shape_signal, shape_count; // the variables that weight its shapes

    uint32_t scene;
    double half_width; // of the picture that it takes as a camera: at a depth of 1, unless it is orthographic
    bool orthographic;

    uint32_t first[SB_BRICK_CATEGORIES]; // derived
    bool spare;                          // derived: it belongs to a pool, and does not exist until it is added
} sb_brick_object;

// Preallocated objects for Add Object actuators: `copies` runs of `size` objects, each a root and its descendants.
typedef struct sb_brick_pool {
    uint32_t first, size, copies;
} sb_brick_pool;

// An object that a near sensor can detect. If a property is given, it counts only while it has that property.
typedef struct sb_brick_actor {
    uint32_t object, property;
} sb_brick_actor;

typedef struct sb_brick_actor_set {
    SB_ARRAY(sb_brick_actor) actors;
} sb_brick_actor_set;

// An input that posts a message when it rises from 0: to one mailbox, and to the mailbox that takes every subject.
typedef struct sb_brick_message_input {
    uint32_t signal, mailboxes[2];
} sb_brick_message_input;

// Only the first scene is there at the start.
typedef struct sb_brick_scene {
    uint32_t camera, camera_node;        // or SB_NONE
    double near_m, far_m;                // how far its meshes are from that camera
    uint32_t role_signal;                // its sb_brick_scene_role, and then whether that is the main one
    uint32_t outer_signal, inner_signal; // two poses whose product places it as an overlay or background; or SB_NONE
} sb_brick_scene;

typedef enum sb_brick_scene_role {
    SB_BRICK_SCENE_OFF,
    SB_BRICK_SCENE_MAIN,
    SB_BRICK_SCENE_OVERLAY,
    SB_BRICK_SCENE_BACKGROUND
} sb_brick_scene_role;

typedef struct sb_bricks {
    double rate_hz, action_rate_hz; // logic frames and action frames a second
    uint32_t up_axis;
    SB_ARRAY(sb_brick_object) objects;
    SB_ARRAY(sb_brick_property) properties;
    SB_ARRAY(sb_brick_sensor) sensors;
    SB_ARRAY(sb_brick_controller) controllers;
    SB_ARRAY(sb_brick_actuator) actuators;
    SB_ARRAY(sb_brick_action) actions;
    SB_ARRAY(sb_brick_pool) pools;
    SB_ARRAY(sb_brick_actor_set) actor_sets;
    SB_ARRAY(sb_brick_message_input) message_inputs;
    sb_indices seeds; // one for each generator
    uint32_t mailbox_count;
    uint32_t layer_count;            // each belongs to one object, and they apply in rising order
    SB_ARRAY(sb_brick_scene) scenes; // none if there is just one
    sb_indices pointer;              // the inputs of its x and y, if any actuator follows it
} sb_bricks;

extern const sb_machine_type sb_bricks_machine;

double sb_brick_action_curve_at(const sb_brick_action_curve *curve, double frame);
// Applies the action's curves from `first` on that work one part, except those for shapes. Returns the next curve.
uint32_t sb_brick_action_apply(const sb_brick_action *action, uint32_t first, double frame,
                               sb_brick_transform *transform, sb_quat *rotation);
// Conversions between a quaternion and Euler angles about X, then Y, then Z.
sb_quat sb_brick_quat_of_angles(sb_vec3 angles_rad);
sb_vec3 sb_brick_angles_of_quat(sb_quat q);
