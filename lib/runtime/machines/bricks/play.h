// The changing state of a bricks machine, and what its files ask of each other.
#pragma once

#include "runtime/machines/bricks/bricks.h"

// A place in a circular list, or its head. It comes first in an item, whose address it therefore is.
typedef struct sb_ring {
    struct sb_ring *next, *previous;
} sb_ring;

void sb_ring_clear(sb_ring *head);
// Both leave alone an item that is already as they would have it.
void sb_ring_append(sb_ring *head, sb_ring *item);
void sb_ring_remove(sb_ring *item);

typedef struct sb_value {
    sb_value_type type;
    float real;
    int64_t integer; // also a bool
    char text[SB_BRICKS_TEXT_BYTES];
} sb_value;

// MT19937.
typedef struct sb_twister {
    uint32_t words[624], next;
} sb_twister;

// Random bits, handed out from the lowest.
typedef struct sb_bits {
    uint32_t word, left;
} sb_bits;

typedef struct sb_live_sensor {
    sb_ring awake;
    uint32_t links; // to active controllers
    bool fresh;     // it has not been evaluated since it woke
    bool state;
    bool found;  // what its kind last found, before Invert
    bool midway; // an actuator sensor's second sample
    uint32_t true_count, false_count, frames;
    sb_bits bits;
    double input, last_input; // in this frame and the last
    double missed;            // what the input rose to between two frames
} sb_live_sensor;

typedef struct sb_live_controller {
    bool active, pulsed;
    bool fresh; // it has not run since its state came on
} sb_live_controller;

// An action on its way from one frame to another.
typedef struct sb_playback {
    double from, to;
    double origin;  // the frame that was shown
    uint64_t since; // in this logic frame
    double frame;
    bool running;  // the pass is not over
    bool owed;     // a positive came, and the action has not had its turn on the layer
    bool held;     // the last event was a positive
    bool begun;    // `frame` means something
    bool backward; // the next pass of a ping pong
    sb_affine start_pose;
} sb_playback;

typedef struct sb_live_actuator {
    uint32_t links;
    bool active, positive, negative;
    bool complained;
    bool fresh, releasing; // a set actuator's variable: written in this step, and to go back before the next
    double held;           // and what it was given
    uint32_t frames;
    sb_bits bits;
    sb_playback playback;
} sb_live_actuator;

typedef struct sb_live_object {
    sb_ring family; // among its parent's children
    sb_ring children, thinking, acting;
    struct sb_live_object *parent;
    sb_affine base;
    sb_stance stance; // whose angles are only what actions last gave
    sb_quat rotation;
    uint32_t states, look;
    double life_s; // 0 for good
    bool alive, ending, hidden;
} sb_live_object;

enum { SB_SENSOR_RANKS = 6 };

typedef struct sb_stage {
    const sb_bricks *data;
    const sb_machine_io *io;
    uint64_t frame; // the number of the present one, from 1
    bool restarting;
    sb_ring awake[SB_SENSOR_RANKS], thinking, acting;

    sb_live_object *objects;
    sb_value *properties;
    sb_live_sensor *sensors;
    sb_live_controller *controllers;
    sb_live_actuator *actuators;
    sb_twister *generators;
    uint64_t (*mail)[2];       // for each mailbox, the last even and odd frame in which it is full
    bool *posted;              // for each post, whether its input was up
    sb_live_actuator **layers; // who played on each last, or NULL
} sb_stage;

static inline sb_live_object *sb_owner(const sb_stage *stage, const sb_actuator *actuator) {
    return &stage->objects[actuator->owner];
}

// ---- data.c

extern const sb_schema sb_bricks_schema;
const char *sb_bricks_prepare(sb_arena *arena, void *bricks, const sb_asset *asset);

// ---- objects.c

// Puts an object as its data describes it, and wakes its logic.
void sb_object_begin(sb_stage *stage, uint32_t index);
void sb_object_set_states(sb_stage *stage, uint32_t index, uint32_t states);
// Takes away an object that has no children.
void sb_object_end(sb_stage *stage, uint32_t index);
// Returns false if the pool has no copy left.
bool sb_object_add(sb_stage *stage, const sb_pool *pool, const sb_live_object *at, double life_s);
void sb_object_set_parent(sb_live_object *object, sb_live_object *parent);
// The next of `root` and its descendants, or NULL.
sb_live_object *sb_object_walk(const sb_live_object *root, const sb_live_object *object);
// The space that the stance is in, and the object's own.
sb_affine sb_object_frame(const sb_live_object *object);
sb_affine sb_object_world(const sb_live_object *object);
void sb_object_publish(const sb_stage *stage, uint32_t index);

// ---- sensors.c

void sb_sensor_wake(sb_stage *stage, uint32_t index);
// Runs the sensors of a frame, and marks the controllers that they pulse.
void sb_sensors_run(sb_stage *stage);
// Called at every step, for inputs that rise and fall again between two frames.
void sb_sensors_listen(sb_stage *stage);
void sb_sensors_sample_actuators(sb_stage *stage);

// ---- actuators.c, motion.c, actions.c. These return whether the actuator stays active.

bool sb_actuator_run(sb_stage *stage, uint32_t index);
bool sb_motion_run(sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live);
bool sb_action_run(sb_stage *stage, const sb_actuator *actuator, sb_live_actuator *live, bool positive, bool negative);

// Sets back the variables whose pulse the last step showed.
void sb_actuators_release(sb_stage *stage);
// Of several actuators on one variable, one that lets go must not take it from another that still holds it.
void sb_actuators_keep_hold(sb_stage *stage);
void sb_mail_send(sb_stage *stage, const uint32_t mailboxes[2]);
// Poses the objects whose actions are playing.
void sb_actions_show(sb_stage *stage);

// ---- values.c

sb_value sb_value_of(sb_value_type type, double number);
sb_value sb_value_of_literal(const sb_literal *literal);
// A string or an error is -1.
double sb_value_number(const sb_value *value);
// Fills in the value's `text`, and returns it.
const char *sb_value_text(sb_value *value);
// The property keeps its type, if it has one.
void sb_value_assign(sb_value *property, sb_value value);
// Leaves the result in `a`.
void sb_value_combine(sb_value *a, sb_term_code code, sb_value *b);
sb_value sb_expression_value(const sb_stage *stage, const sb_expression *expression);

// ---- random.c

void sb_twister_seed(sb_twister *twister, uint32_t seed);
uint32_t sb_twister_next(sb_twister *twister);
bool sb_twister_bit(sb_twister *twister, sb_bits *bits);
sb_value sb_twister_draw(sb_twister *twister, const sb_actuator *actuator, sb_bits *bits);
