// The machine as a whole: its memory, its clock, and the order of things in a logic frame.
#include "runtime/machines/bricks/play.h"

// A step that is longer loses the rest of its frames.
enum { MAX_FRAMES_A_STEP = 65536 };

// ---- Memory

static size_t lay_out(sb_stage *stage, const sb_bricks *data, void *memory) {
    sb_carver c = {memory, 0};
    sb_carve(&c, 1, sizeof *stage);
    stage->objects = sb_carve(&c, data->objects.count, sizeof *stage->objects);
    stage->properties = sb_carve(&c, data->properties.count, sizeof *stage->properties);
    stage->sensors = sb_carve(&c, data->sensors.count, sizeof *stage->sensors);
    stage->controllers = sb_carve(&c, data->controllers.count, sizeof *stage->controllers);
    stage->actuators = sb_carve(&c, data->actuators.count, sizeof *stage->actuators);
    stage->generators = sb_carve(&c, data->seeds.count, sizeof *stage->generators);
    stage->mail = sb_carve(&c, data->mailbox_count, sizeof *stage->mail);
    stage->posted = sb_carve(&c, data->posts.count, sizeof *stage->posted);
    stage->layers = sb_carve(&c, data->layer_count, sizeof *stage->layers);
    return (size_t)SB_MIN(c.bytes, SB_LIMIT_INSTANCE_BYTES);
}

static size_t size(const void *data) {
    return lay_out(&(sb_stage){0}, data, NULL);
}

static void init(void *state, const void *bricks, const sb_machine_io *io) {
    sb_stage *stage = state;
    const sb_bricks *data = stage->data = bricks;
    stage->io = io;
    lay_out(stage, data, state);
    for (uint32_t rank = 0; rank < SB_SENSOR_RANKS; rank++)
        sb_ring_clear(&stage->awake[rank]);
    sb_ring_clear(&stage->thinking);
    sb_ring_clear(&stage->acting);
    for (uint32_t i = 0; i < data->seeds.count; i++)
        sb_twister_seed(&stage->generators[i], data->seeds.at[i]);
    SB_EACH (const sb_sensor, sensor, data->sensors)
        if (sensor->kind == SB_SENSOR_RANDOM && !stage->generators[sensor->subject].next)
            sb_twister_next(&stage->generators[sensor->subject]); // the engine throws one away
    for (uint32_t i = 0; i < data->objects.count; i++)
        sb_ring_clear(&stage->objects[i].children);
    for (uint32_t i = 0; i < data->objects.count; i++)
        if (!data->objects.at[i].spare)
            sb_object_begin(stage, i);
}

// What the host holds down stays down, and the variables that feed placed assets go back to where they began.
static void restart(sb_stage *stage) {
    sb_stage old = *stage;
    memset(stage, 0, size(old.data));
    init(stage, old.data, old.io);
    stage->frame = old.frame;
    sb_sensors_listen(stage);
    for (uint32_t i = 0; i < old.data->sensors.count; i++) {
        stage->sensors[i].input = stage->sensors[i].missed;
        stage->sensors[i].missed = 0;
    }
    for (uint32_t i = 0; i < old.data->posts.count; i++)
        stage->posted[i] = old.io->signals[old.data->posts.at[i].signal] != 0;
    for (uint32_t i = 0; i < old.data->actuators.count; i++)
        stage->actuators[i].releasing = old.data->actuators.at[i].kind == SB_ACTUATOR_SET;
    sb_actuators_release(stage);
}

// ---- Controllers

#define OBJECT_INDEX(stage, item, ring)                                                                                \
    ((uint32_t)((sb_live_object *)((char *)(item)-offsetof(sb_live_object, ring)) - (stage)->objects))

static bool decide(const sb_stage *stage, const sb_controller *controller) {
    if (controller->gate == SB_EXPRESSION) {
        sb_value value = sb_expression_value(stage, &controller->expression);
        return value.type != SB_VALUE_ERROR && sb_value_number(&value) != 0;
    }
    uint32_t count = 0;
    SB_EACH (const uint32_t, sensor, controller->sensors)
        count += stage->sensors[*sensor].state;
    bool plain = controller->gate <= SB_NAND  ? count == controller->sensors.count
                 : controller->gate <= SB_NOR ? count > 0
                                              : count == 1;
    return plain != (controller->gate % 2 == 1);
}

static void run_controller(sb_stage *stage, const sb_controller *controller) {
    bool result = decide(stage, controller);
    SB_EACH (const uint32_t, index, controller->actuators) {
        sb_live_actuator *actuator = &stage->actuators[*index];
        sb_live_object *owner = sb_owner(stage, &stage->data->actuators.at[*index]);
        if (!owner->alive)
            continue;
        actuator->active = true;
        actuator->positive |= result;
        actuator->negative |= !result;
        sb_ring_append(&stage->acting, &owner->acting);
    }
}

static void run_controllers(sb_stage *stage, bool priority) {
    for (sb_ring *item = stage->thinking.next; item != &stage->thinking; item = item->next) {
        const sb_brick_object *object = &stage->data->objects.at[OBJECT_INDEX(stage, item, thinking)];
        for (uint32_t n = 0, i = object->first[SB_CONTROLLERS]; n < object->owns[SB_CONTROLLERS]; n++, i++) {
            const sb_controller *controller = &stage->data->controllers.at[i];
            if (!stage->controllers[i].pulsed || controller->priority != priority)
                continue;
            stage->controllers[i].pulsed = stage->controllers[i].fresh = false;
            if (controller->gate != SB_INERT)
                run_controller(stage, controller);
        }
    }
}

// ---- Actuators

static uint32_t changed_states(uint32_t states, const sb_actuator *actuator) {
    switch ((sb_state_mode)actuator->mode) {
    case SB_STATE_ADD: return states | actuator->mask;
    case SB_STATE_REMOVE: return states & ~actuator->mask;
    case SB_STATE_TOGGLE: return states ^ actuator->mask;
    default: return actuator->mask;
    }
}

static void run_state_actuators(sb_stage *stage, uint32_t index) {
    const sb_brick_object *object = &stage->data->objects.at[index];
    uint32_t states = stage->objects[index].states;
    for (uint32_t n = 0, i = object->first[SB_ACTUATORS]; n < object->owns[SB_ACTUATORS]; n++, i++)
        if (stage->data->actuators.at[i].kind == SB_ACTUATOR_STATE && stage->actuators[i].positive)
            states = changed_states(states, &stage->data->actuators.at[i]);
    if (states != stage->objects[index].states)
        sb_object_set_states(stage, index, states);
}

// Returns whether any stays active.
static bool run_actuators_of(sb_stage *stage, const sb_brick_object *object) {
    bool busy = false;
    for (uint32_t n = 0, i = object->first[SB_ACTUATORS]; n < object->owns[SB_ACTUATORS]; n++, i++) {
        sb_live_actuator *live = &stage->actuators[i];
        if (!live->active)
            continue;
        live->active = sb_actuator_run(stage, i);
        live->negative = live->active && !live->links;
        busy |= live->active;
    }
    return busy;
}

static void run_actuators(sb_stage *stage) {
    for (sb_ring *item = stage->acting.next; item != &stage->acting; item = item->next)
        run_state_actuators(stage, OBJECT_INDEX(stage, item, acting));
    for (sb_ring *item = stage->acting.next, *next; item != &stage->acting; item = next) {
        next = item->next;
        if (!run_actuators_of(stage, &stage->data->objects.at[OBJECT_INDEX(stage, item, acting)]))
            sb_ring_remove(item);
    }
}

// ---- Frames

static void count_down_lives(sb_stage *stage) {
    for (uint32_t i = 0; i < stage->data->objects.count; i++) {
        sb_live_object *object = &stage->objects[i];
        if (object->life_s > 0) {
            object->life_s -= 1 / stage->data->rate_hz;
            object->ending |= object->life_s < 1e-9;
        }
    }
}

// Leaves go first, so that no object is ever left with a parent that has gone.
static void remove_ended(sb_stage *stage) {
    for (uint32_t i = 0; i < stage->data->objects.count; i++) {
        for (sb_live_object *object = &stage->objects[i]; stage->objects[i].ending;) {
            while (object->children.next != &object->children)
                object = (sb_live_object *)object->children.next;
            sb_live_object *parent = object->parent;
            sb_object_end(stage, (uint32_t)(object - stage->objects));
            object = parent;
        }
    }
}

static void run_frame(sb_stage *stage) {
    stage->frame++;
    count_down_lives(stage);
    sb_sensors_run(stage);
    run_controllers(stage, true);
    run_controllers(stage, false);
    while (stage->thinking.next != &stage->thinking)
        sb_ring_remove(stage->thinking.next);
    sb_sensors_sample_actuators(stage);
    run_actuators(stage);
    sb_actuators_keep_hold(stage);
    remove_ended(stage);
    if (stage->restarting)
        restart(stage);
    sb_actions_show(stage);
}

static void take_posts(sb_stage *stage) {
    for (uint32_t i = 0; i < stage->data->posts.count; i++) {
        const sb_post *post = &stage->data->posts.at[i];
        bool up = stage->io->signals[post->signal] != 0;
        if (up && !stage->posted[i])
            sb_mail_send(stage, post->mailboxes);
        stage->posted[i] = up;
    }
}

// The frame numbered n from 0 runs in the first step at or after n / rate_hz.
static void step(void *state, const void *bricks, const sb_machine_io *io) {
    sb_stage *stage = state;
    const sb_bricks *data = bricks;
    stage->io = io;
    uint64_t due = (uint64_t)sb_clamp(io->scope.elapsed_s * data->rate_hz + 1e-6, 0, 1e18) + 1;
    take_posts(stage);
    sb_actuators_release(stage);
    if (due <= stage->frame) {
        sb_sensors_listen(stage);
        return;
    }
    for (uint32_t n = 0; stage->frame < due && n < MAX_FRAMES_A_STEP; n++)
        run_frame(stage);
    stage->frame = due;
    for (uint32_t i = 0; i < data->objects.count; i++)
        sb_object_publish(stage, i);
}

const sb_machine_type sb_bricks_machine = {"bricks", 1, &sb_bricks_schema, sb_bricks_prepare, size, init, step};
