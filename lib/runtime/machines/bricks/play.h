// The changing state of a bricks machine, and the functions that its files share.
#pragma once

#include "runtime/machines/bricks/bricks.h"

// A link of an intrusive circular list, or the list's head. It is an item's first member, so they share an address.
typedef struct sb_brick_link {
    struct sb_brick_link *next, *previous;
} sb_brick_link;

void sb_brick_list_clear(sb_brick_link *head);
// Appending an item that is in a list already, or removing one that is in none, does nothing.
void sb_brick_list_append(sb_brick_link *head, sb_brick_link *item);
void sb_brick_list_remove(sb_brick_link *item);

typedef struct sb_brick_value {
    sb_brick_value_type type;
    float real;
    int64_t integer; // also holds a bool
    char text[SB_BRICKS_TEXT_BYTES];
} sb_brick_value;

// MT19937.
typedef struct sb_brick_random {
    uint32_t words[624], next;
} sb_brick_random;

// A buffer of random bits, consumed from the lowest.
typedef struct sb_brick_random_bits {
    uint32_t word, left;
} sb_brick_random_bits;

typedef struct sb_brick_sensor_state {
    sb_brick_link awake;
    uint32_t links; // the number of active controllers that it is linked to
    bool fresh;     // it has not been evaluated since its activation
    bool state;
    bool found;  // the last raw result, before Invert
    bool midway; // an actuator sensor's second sample
    uint32_t true_count, false_count, frames;
    sb_brick_random_bits bits;
    double input, last_input; // in this frame and the last
    double missed;            // what the input rose to between two frames
} sb_brick_sensor_state;

typedef struct sb_brick_controller_state {
    bool active, pulsed;
    bool fresh; // it has not run since its state came on
} sb_brick_controller_state;

// The playback state of an action between two of its frames.
typedef struct sb_brick_playback {
    double from, to;
    double origin;  // the action's frame at the logic frame `since`
    uint64_t since; // a logic frame's number
    double frame;
    bool running;   // the pass is not over
    bool owed;      // a positive pulse came, and the action still waits for its layer
    bool held;      // the last event was a positive pulse
    bool begun;     // `frame` is valid
    bool backward;  // the direction of a ping pong's next pass
    uint64_t began; // the logic frame in which it took over from another pose
    sb_affine start_pose;
} sb_brick_playback;

typedef struct sb_brick_actuator_state {
    uint32_t links;
    bool active, positive, negative;
    bool complained;
    bool fresh, releasing; // a set actuator's variable was written in this step; is reset before the next
    double held;           // the value that it wrote
    uint32_t frames;
    sb_brick_random_bits bits;
    sb_brick_playback playback;
    double angles[2]; // how far a mouse look has turned
} sb_brick_actuator_state;

typedef struct sb_brick_object_state {
    sb_brick_link family; // its link in its parent's list of children
    sb_brick_link children, active_controllers, active_actuators;
    struct sb_brick_object_state *parent;
    sb_affine base;
    sb_brick_transform transform; // its angles are only the last ones that an action set
    sb_quat rotation;
    struct {
        sb_vec3 position, scale;
        sb_quat rotation;
    } faded; // the pose of a bone that an action blends in from
    uint32_t states, look;
    double life_s; // 0 to live for ever
    bool alive, ending, hidden;
} sb_brick_object_state;

typedef struct sb_brick_scene_state {
    sb_brick_scene_role role;
    sb_brick_scene_role next_role; // it begins in this role when the frame ends
    bool ending, suspended;
    uint32_t camera;
    uint64_t since; // the logic frame in which it began
} sb_brick_scene_state;

enum { SB_BRICK_SENSOR_RANKS = 6 };

typedef struct sb_bricks_state {
    const sb_bricks *data;
    const sb_machine_io *io;
    uint64_t frame; // the current logic frame's number, from 1
    bool restarting, scenes_change;
    double pointer[2], pointer_step[2]; // where it is, and how far it has moved since the last frame
    sb_brick_link awake[SB_BRICK_SENSOR_RANKS], active_controllers, active_actuators;

    sb_brick_object_state *objects;
    sb_brick_value *properties;
    sb_brick_sensor_state *sensors;
    sb_brick_controller_state *controllers;
    sb_brick_actuator_state *actuators;
    sb_brick_random *generators;
    sb_brick_scene_state *scenes;
    uint64_t (*mail)[2];              // for each mailbox, the last even and odd frame in which it is full
    bool *posted;                     // for each message input, whether it was not 0
    sb_brick_actuator_state **layers; // the actuator that last played on each, or NULL
} sb_bricks_state;

static inline sb_brick_object_state *sb_brick_owner(const sb_bricks_state *machine, const sb_brick_actuator *actuator) {
    return &machine->objects[actuator->owner];
}

// ---- data.c

extern const sb_schema sb_bricks_schema;
const char *sb_bricks_prepare(sb_arena *arena, void *bricks, const sb_asset *asset);

// ---- objects.c

// Resets an object to its initial state, and activates its logic.
void sb_brick_object_begin(sb_bricks_state *machine, uint32_t index);
void sb_brick_object_set_states(sb_bricks_state *machine, uint32_t index, uint32_t states);
// Removes an object that has no children.
void sb_brick_object_end(sb_bricks_state *machine, uint32_t index);
// Returns false if the pool has no copy left.
bool sb_brick_object_add(sb_bricks_state *machine, const sb_brick_pool *pool, const sb_brick_object_state *at,
                         double life_s);
void sb_brick_object_set_parent(sb_brick_object_state *object, sb_brick_object_state *parent);
// Walks the subtree of `root`: returns the object after `object`, or NULL.
sb_brick_object_state *sb_brick_object_walk(const sb_brick_object_state *root, const sb_brick_object_state *object);
// The space that the transform is in, and the object's own.
sb_affine sb_brick_object_frame(const sb_brick_object_state *object);
sb_affine sb_brick_object_world(const sb_brick_object_state *object);
// Write a run of variables, or the ten of a pose. `signal` may be SB_NONE.
void sb_brick_publish(const sb_bricks_state *machine, uint32_t signal, const double *values, uint32_t count);
void sb_brick_publish_place(const sb_bricks_state *machine, uint32_t signal, const sb_affine *place);
void sb_brick_object_publish(const sb_bricks_state *machine, uint32_t index);

// ---- scenes.c

// Begins the objects of a scene. A machine without scenes has them all in scene 0.
void sb_brick_scene_begin(sb_bricks_state *machine, uint32_t index, sb_brick_scene_role role);
// What an actuator asks for happens when the frame ends: the first of these marks objects as ending, and the second
// follows their removal.
void sb_brick_scene_run(sb_bricks_state *machine, const sb_brick_actuator *actuator);
void sb_brick_scenes_end(sb_bricks_state *machine);
void sb_brick_scenes_begin(sb_bricks_state *machine);
bool sb_brick_is_suspended(const sb_bricks_state *machine, uint32_t object);
void sb_brick_scenes_publish(const sb_bricks_state *machine);

// ---- sensors.c

void sb_brick_sensor_wake(sb_bricks_state *machine, uint32_t index);
// Runs the sensors of a frame, and marks the controllers that they pulse.
void sb_brick_sensors_run(sb_bricks_state *machine);
// Samples the sensors' inputs at every step, to catch those that rise and fall again between two logic frames.
void sb_brick_sensors_listen(sb_bricks_state *machine);
// Takes the inputs as they are for no change, so that a key which is still held is no event for a scene that begins.
void sb_brick_sensors_settle(sb_bricks_state *machine);
void sb_brick_sensors_sample_actuators(sb_bricks_state *machine);

// ---- actuators.c, motion.c, actions.c. These return whether the actuator stays active.

bool sb_brick_actuator_run(sb_bricks_state *machine, uint32_t index);
bool sb_brick_motion_run(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live);
void sb_brick_mouse_look(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live);
bool sb_brick_action_run(sb_bricks_state *machine, const sb_brick_actuator *actuator, sb_brick_actuator_state *live,
                         bool positive, bool negative);

// Resets the variables that were pulsed in the last step.
void sb_brick_actuators_release(sb_bricks_state *machine);
// Rewrites the variables that set actuators still hold, since another actuator on the same variable may have reset it.
void sb_brick_actuators_keep_hold(sb_bricks_state *machine);
void sb_brick_mail_send(sb_bricks_state *machine, const uint32_t mailboxes[2]);
// Poses the objects whose actions are playing.
void sb_brick_actions_show(sb_bricks_state *machine);

// ---- values.c

sb_brick_value sb_brick_value_of(sb_brick_value_type type, double number);
sb_brick_value sb_brick_value_of_literal(const sb_brick_literal *literal);
// A value as a number. A string or an error gives -1.
double sb_brick_value_number(const sb_brick_value *value);
// Fills in the value's `text`, and returns it.
const char *sb_brick_value_text(sb_brick_value *value);
// Assigns a value to a property, converting it to the property's type if that has one.
void sb_brick_value_assign(sb_brick_value *property, sb_brick_value value);
// Applies the operator `code` to `a` and `b`, and leaves the result in `a`.
void sb_brick_value_combine(sb_brick_value *a, sb_brick_term_code code, sb_brick_value *b);
sb_brick_value sb_brick_expression_value(const sb_bricks_state *machine, const sb_brick_expression *expression);

// ---- random.c

void sb_brick_random_seed(sb_brick_random *twister, uint32_t seed);
uint32_t sb_brick_random_next(sb_brick_random *twister);
bool sb_brick_random_bit(sb_brick_random *twister, sb_brick_random_bits *bits);
sb_brick_value sb_brick_random_draw(sb_brick_random *twister, const sb_brick_actuator *actuator,
                                    sb_brick_random_bits *bits);
