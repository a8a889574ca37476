// The bricks machine: its memory, its clock, and the order of the phases of a logic frame.
#include "runtime/machines/bricks/play.h"

// A step runs at most so many logic frames, and drops the rest.
enum { MAX_FRAMES_A_STEP = 65536 };

// ---- Memory

static size_t lay_out(sb_bricks_state *machine, const sb_bricks *data, void *memory) {
    sb_carver c = {.memory = memory, .bytes = 0};
    sb_carve(&c, 1, sizeof *machine);
    machine->objects = sb_carve(&c, data->objects.count, sizeof *machine->objects);
    machine->properties = sb_carve(&c, data->properties.count, sizeof *machine->properties);
    machine->sensors = sb_carve(&c, data->sensors.count, sizeof *machine->sensors);
    machine->controllers = sb_carve(&c, data->controllers.count, sizeof *machine->controllers);
    machine->actuators = sb_carve(&c, data->actuators.count, sizeof *machine->actuators);
    machine->generators = sb_carve(&c, data->seeds.count, sizeof *machine->generators);
    machine->scenes = sb_carve(&c, data->scenes.count, sizeof *machine->scenes);
    machine->mail = sb_carve(&c, data->mailbox_count, sizeof *machine->mail);
    machine->posted = sb_carve(&c, data->message_inputs.count, sizeof *machine->posted);
    machine->layers = sb_carve(&c, data->layer_count, sizeof *machine->layers);
    return (size_t)SB_MIN(c.bytes, SB_LIMIT_INSTANCE_BYTES);
}

static size_t size(const void *data) {
    return lay_out(&(sb_bricks_state){0}, data, NULL);
}

static void init(void *state, const void *bricks, const sb_machine_io *io) {
    sb_bricks_state *machine = state;
    const sb_bricks *data = machine->data = bricks;
    machine->io = io;
    lay_out(machine, data, state);
    for (uint32_t rank = 0; rank < SB_BRICK_SENSOR_RANKS; rank++)
        sb_brick_list_clear(&machine->awake[rank]);
    sb_brick_list_clear(&machine->active_controllers);
    sb_brick_list_clear(&machine->active_actuators);
    for (uint32_t i = 0; i < data->seeds.count; i++)
        sb_brick_random_seed(&machine->generators[i], data->seeds.at[i]);
    SB_EACH (const sb_brick_sensor, sensor, data->sensors)
        if (sensor->kind == SB_BRICK_SENSOR_RANDOM && !machine->generators[sensor->subject].next)
            sb_brick_random_next(&machine->generators[sensor->subject]); // the Blender Game Engine discards one number
    for (uint32_t i = 0; i < data->objects.count; i++)
        sb_brick_list_clear(&machine->objects[i].children);
    sb_brick_scene_begin(machine, 0, SB_BRICK_SCENE_MAIN);
}

// Restarts the logic. Keys that the host holds stay down, and the variables that feed placed assets return to their
// initial values.
static void restart(sb_bricks_state *machine) {
    sb_bricks_state old = *machine;
    memset(machine, 0, size(old.data));
    machine->frame = old.frame;
    init(machine, old.data, old.io);
    sb_brick_sensors_settle(machine);
    for (uint32_t i = 0; i < old.data->message_inputs.count; i++)
        machine->posted[i] = old.io->signals[old.data->message_inputs.at[i].signal] != 0;
    for (uint32_t i = 0; i < old.data->actuators.count; i++)
        machine->actuators[i].releasing = old.data->actuators.at[i].kind == SB_BRICK_ACTUATOR_SET;
    sb_brick_actuators_release(machine);
}

// ---- Controllers

#define OBJECT_INDEX(machine, item, ring)                                                                              \
    ((uint32_t)((sb_brick_object_state *)((char *)(item)-offsetof(sb_brick_object_state, ring)) - (machine)->objects))

static bool decide(const sb_bricks_state *machine, const sb_brick_controller *controller) {
    if (controller->gate == SB_BRICK_GATE_EXPRESSION) {
        sb_brick_value value = sb_brick_expression_value(machine, &controller->expression);
        return value.type != SB_BRICK_VALUE_ERROR && sb_brick_value_number(&value) != 0;
    }
    uint32_t count = 0;
    SB_EACH (const uint32_t, sensor, controller->sensors)
        count += machine->sensors[*sensor].state;
    bool plain = controller->gate <= SB_BRICK_GATE_NAND  ? count == controller->sensors.count
                 : controller->gate <= SB_BRICK_GATE_NOR ? count > 0
                                                         : count == 1;
    return plain != (controller->gate % 2 == 1);
}

static void run_controller(sb_bricks_state *machine, const sb_brick_controller *controller) {
    bool result = decide(machine, controller);
    SB_EACH (const uint32_t, index, controller->actuators) {
        sb_brick_actuator_state *actuator = &machine->actuators[*index];
        sb_brick_object_state *owner = sb_brick_owner(machine, &machine->data->actuators.at[*index]);
        if (!owner->alive)
            continue;
        actuator->active = true;
        actuator->positive |= result;
        actuator->negative |= !result;
        sb_brick_list_append(&machine->active_actuators, &owner->active_actuators);
    }
}

static void run_controllers(sb_bricks_state *machine, bool priority) {
    for (sb_brick_link *item = machine->active_controllers.next; item != &machine->active_controllers;
         item = item->next) {
        const sb_brick_object *object = &machine->data->objects.at[OBJECT_INDEX(machine, item, active_controllers)];
        for (uint32_t n = 0, i = object->first[SB_BRICK_CONTROLLERS]; n < object->owns[SB_BRICK_CONTROLLERS];
             n++, i++) {
            const sb_brick_controller *controller = &machine->data->controllers.at[i];
            if (!machine->controllers[i].pulsed || controller->priority != priority)
                continue;
            machine->controllers[i].pulsed = machine->controllers[i].fresh = false;
            if (controller->gate != SB_BRICK_GATE_INERT)
                run_controller(machine, controller);
        }
    }
}

// ---- Actuators

static uint32_t changed_states(uint32_t states, const sb_brick_actuator *actuator) {
    switch ((sb_brick_state_mode)actuator->mode) {
    case SB_BRICK_STATE_ADD: return states | actuator->mask;
    case SB_BRICK_STATE_REMOVE: return states & ~actuator->mask;
    case SB_BRICK_STATE_TOGGLE: return states ^ actuator->mask;
    default: return actuator->mask;
    }
}

static void run_state_actuators(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_object *object = &machine->data->objects.at[index];
    uint32_t states = machine->objects[index].states;
    for (uint32_t n = 0, i = object->first[SB_BRICK_ACTUATORS]; n < object->owns[SB_BRICK_ACTUATORS]; n++, i++)
        if (machine->data->actuators.at[i].kind == SB_BRICK_ACTUATOR_STATE && machine->actuators[i].positive)
            states = changed_states(states, &machine->data->actuators.at[i]);
    if (states != machine->objects[index].states)
        sb_brick_object_set_states(machine, index, states);
}

// Returns whether any of the actuators stays active.
static bool run_actuators_of(sb_bricks_state *machine, const sb_brick_object *object) {
    bool busy = false;
    for (uint32_t n = 0, i = object->first[SB_BRICK_ACTUATORS]; n < object->owns[SB_BRICK_ACTUATORS]; n++, i++) {
        sb_brick_actuator_state *live = &machine->actuators[i];
        if (!live->active)
            continue;
        live->active = sb_brick_actuator_run(machine, i);
        live->negative = live->active && !live->links;
        busy |= live->active;
    }
    return busy;
}

static void run_actuators(sb_bricks_state *machine) {
    for (sb_brick_link *item = machine->active_actuators.next; item != &machine->active_actuators; item = item->next)
        run_state_actuators(machine, OBJECT_INDEX(machine, item, active_actuators));
    for (sb_brick_link *item = machine->active_actuators.next, *next; item != &machine->active_actuators; item = next) {
        next = item->next;
        uint32_t index = OBJECT_INDEX(machine, item, active_actuators);
        if (!sb_brick_is_suspended(machine, index) && !run_actuators_of(machine, &machine->data->objects.at[index]))
            sb_brick_list_remove(item);
    }
}

// ---- Frames

static void count_down_lives(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->objects.count; i++) {
        sb_brick_object_state *object = &machine->objects[i];
        if (object->life_s > 0 && !sb_brick_is_suspended(machine, i)) {
            object->life_s -= 1 / machine->data->rate_hz;
            object->ending |= object->life_s < 1e-9;
        }
    }
}

// Leaves are removed first, so that no object is ever left with a removed parent.
static void remove_ended(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->objects.count; i++) {
        for (sb_brick_object_state *object = &machine->objects[i]; machine->objects[i].ending;) {
            while (object->children.next != &object->children)
                object = (sb_brick_object_state *)object->children.next;
            sb_brick_object_state *parent = object->parent;
            sb_brick_object_end(machine, (uint32_t)(object - machine->objects));
            object = parent;
        }
    }
}

// The pointer is at (0, 0) until the host first says where it is, and that is no movement.
static void follow_pointer(sb_bricks_state *machine) {
    bool known = machine->pointer[0] != 0 || machine->pointer[1] != 0;
    for (uint32_t i = 0; i < machine->data->pointer.count; i++) {
        double now = machine->io->signals[machine->data->pointer.at[i]];
        machine->pointer_step[i] = known ? now - machine->pointer[i] : 0;
        machine->pointer[i] = now;
    }
}

static void run_frame(sb_bricks_state *machine) {
    machine->frame++;
    count_down_lives(machine);
    follow_pointer(machine);
    sb_brick_sensors_run(machine);
    run_controllers(machine, true);
    run_controllers(machine, false);
    while (machine->active_controllers.next != &machine->active_controllers)
        sb_brick_list_remove(machine->active_controllers.next);
    sb_brick_sensors_sample_actuators(machine);
    run_actuators(machine);
    sb_brick_actuators_keep_hold(machine);
    sb_brick_scenes_end(machine);
    remove_ended(machine);
    sb_brick_scenes_begin(machine);
    if (machine->restarting)
        restart(machine);
    sb_brick_actions_show(machine);
}

static void take_posts(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->message_inputs.count; i++) {
        const sb_brick_message_input *post = &machine->data->message_inputs.at[i];
        bool up = machine->io->signals[post->signal] != 0;
        if (up && !machine->posted[i])
            sb_brick_mail_send(machine, post->mailboxes);
        machine->posted[i] = up;
    }
}

// The frame numbered n from 0 runs in the first step at or after n / rate_hz.
static void step(void *state, const void *bricks, const sb_machine_io *io) {
    sb_bricks_state *machine = state;
    const sb_bricks *data = bricks;
    machine->io = io;
    uint64_t due = (uint64_t)sb_clamp(io->scope.elapsed_s * data->rate_hz + 1e-6, 0, 1e18) + 1;
    take_posts(machine);
    sb_brick_actuators_release(machine);
    if (due <= machine->frame) {
        sb_brick_sensors_listen(machine);
        return;
    }
    for (uint32_t n = 0; machine->frame < due && n < MAX_FRAMES_A_STEP; n++)
        run_frame(machine);
    machine->frame = due;
    for (uint32_t i = 0; i < data->objects.count; i++)
        sb_brick_object_publish(machine, i);
    sb_brick_scenes_publish(machine);
}

const sb_machine_type sb_bricks_machine = {.kind = "bricks",
                                           .version = 1,
                                           .schema = &sb_bricks_schema,
                                           .prepare = sb_bricks_prepare,
                                           .size = size,
                                           .init = init,
                                           .step = step};
