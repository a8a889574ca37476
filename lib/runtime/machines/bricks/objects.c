// Objects: their coming and going, their states, their hierarchy, and the variables that show them.
#include "runtime/machines/bricks/play.h"

void sb_ring_clear(sb_ring *head) {
    head->next = head->previous = head;
}

void sb_ring_append(sb_ring *head, sb_ring *item) {
    if (item->next)
        return;
    *item = (sb_ring){head, head->previous};
    head->previous = head->previous->next = item;
}

void sb_ring_remove(sb_ring *item) {
    if (!item->next)
        return;
    item->previous->next = item->next;
    item->next->previous = item->previous;
    *item = (sb_ring){0};
}

// ---- Hierarchy

static sb_affine stance_of(const sb_live_object *object) {
    return sb_affine_compose(object->stance.position, object->rotation, object->stance.scale);
}

// Parent actuators can chain objects beyond the limit; ancestors that far up are then not felt.
sb_affine sb_object_frame(const sb_live_object *object) {
    sb_affine frame = object->base;
    for (uint32_t depth = 0; (object = object->parent) && depth < SB_LIMIT_BRICKS_DEPTH; depth++) {
        sb_affine stance = stance_of(object);
        frame = sb_affine_mul(&stance, &frame);
        frame = sb_affine_mul(&object->base, &frame);
    }
    return frame;
}

sb_affine sb_object_world(const sb_live_object *object) {
    sb_affine frame = sb_object_frame(object), stance = stance_of(object);
    return sb_affine_mul(&frame, &stance);
}

sb_live_object *sb_object_walk(const sb_live_object *root, const sb_live_object *object) {
    if (object->children.next != &object->children)
        return (sb_live_object *)object->children.next;
    for (; object != root; object = object->parent)
        if (object->family.next != &object->parent->children)
            return (sb_live_object *)object->family.next;
    return NULL;
}

static void attach(sb_live_object *object, sb_live_object *parent) {
    sb_ring_remove(&object->family);
    object->parent = parent;
    if (parent)
        sb_ring_append(&parent->children, &object->family);
}

static void place(sb_live_object *object, const sb_affine *stance) {
    object->base = SB_AFFINE_IDENTITY;
    sb_affine_decompose(stance, &object->stance.position, &object->rotation, &object->stance.scale);
}

void sb_object_set_parent(sb_live_object *object, sb_live_object *parent) {
    uint32_t depth = 0;
    for (const sb_live_object *above = parent; above; above = above->parent)
        if (above == object || ++depth > SB_LIMIT_BRICKS_DEPTH)
            return;
    sb_affine world = sb_object_world(object), frame = parent ? sb_object_world(parent) : SB_AFFINE_IDENTITY, inverse;
    if (parent == object->parent || !sb_affine_invert(&frame, &inverse))
        return;
    attach(object, parent);
    // Any shear goes into the base, so that the world transform stays exactly.
    sb_affine local = sb_affine_mul(&inverse, &world);
    place(object, &local);
    sb_affine stance = stance_of(object);
    if (sb_affine_invert(&stance, &inverse))
        object->base = sb_affine_mul(&local, &inverse);
}

// ---- States

static void link_controller(sb_stage *stage, uint32_t index) {
    const sb_controller *controller = &stage->data->controllers.at[index];
    stage->controllers[index] = (sb_live_controller){.active = true, .fresh = true};
    SB_EACH (const uint32_t, sensor, controller->sensors)
        if (!stage->sensors[*sensor].links++ && stage->objects[stage->data->sensors.at[*sensor].owner].alive)
            sb_sensor_wake(stage, *sensor);
    SB_EACH (const uint32_t, actuator, controller->actuators)
        stage->actuators[*actuator].links++;
}

static void unlink_controller(sb_stage *stage, uint32_t index) {
    const sb_controller *controller = &stage->data->controllers.at[index];
    stage->controllers[index] = (sb_live_controller){0};
    SB_EACH (const uint32_t, sensor, controller->sensors)
        if (!--stage->sensors[*sensor].links)
            sb_ring_remove(&stage->sensors[*sensor].awake);
    SB_EACH (const uint32_t, actuator, controller->actuators)
        if (!--stage->actuators[*actuator].links)
            stage->actuators[*actuator].playback.running = false;
}

// Entering controllers link up before leaving ones let go, so a sensor on both sides stays awake.
void sb_object_set_states(sb_stage *stage, uint32_t index, uint32_t states) {
    const sb_brick_object *object = &stage->data->objects.at[index];
    uint32_t first = object->first[SB_CONTROLLERS], end = first + object->owns[SB_CONTROLLERS];
    stage->objects[index].states = states;
    for (uint32_t i = first; i < end; i++)
        if (!stage->controllers[i].active && stage->data->controllers.at[i].states & states)
            link_controller(stage, i);
    for (uint32_t i = first; i < end; i++)
        if (stage->controllers[i].active && !(stage->data->controllers.at[i].states & states))
            unlink_controller(stage, i);
}

// ---- Coming and going

void sb_object_begin(sb_stage *stage, uint32_t index) {
    const sb_brick_object *data = &stage->data->objects.at[index];
    sb_live_object *object = &stage->objects[index];
    object->base = data->base;
    object->stance = data->stance;
    object->rotation = sb_quat_of_angles(data->stance.angles);
    object->hidden = data->hidden;
    object->alive = true;
    object->look = 0;
    attach(object, data->parent == SB_NONE ? NULL : &stage->objects[data->parent]);
    for (uint32_t n = 0, i = data->first[SB_PROPERTIES]; n < data->owns[SB_PROPERTIES]; n++, i++)
        stage->properties[i] = sb_value_of_literal(&stage->data->properties.at[i].initial);
    for (uint32_t n = 0, i = data->first[SB_SENSORS]; n < data->owns[SB_SENSORS]; n++, i++)
        if (stage->sensors[i].links) // by the controller of an object that began earlier
            sb_sensor_wake(stage, i);
    sb_object_set_states(stage, index, data->states);
}

void sb_object_end(sb_stage *stage, uint32_t index) {
    const sb_brick_object *data = &stage->data->objects.at[index];
    sb_live_object *object = &stage->objects[index];
    sb_object_set_states(stage, index, 0);
    for (uint32_t n = 0, i = data->first[SB_SENSORS]; n < data->owns[SB_SENSORS]; n++, i++) {
        sb_ring_remove(&stage->sensors[i].awake);
        stage->sensors[i] = (sb_live_sensor){.links = stage->sensors[i].links};
    }
    for (uint32_t n = 0, i = data->first[SB_ACTUATORS]; n < data->owns[SB_ACTUATORS]; n++, i++) {
        sb_live_actuator *live = &stage->actuators[i];
        bool holds = live->active && stage->data->actuators.at[i].kind == SB_ACTUATOR_SET;
        *live = (sb_live_actuator){
            .links = live->links, .complained = live->complained, .releasing = live->releasing || holds};
    }
    sb_ring_remove(&object->acting);
    attach(object, NULL);
    object->alive = object->ending = false;
    object->life_s = 0;
}

static bool is_free(const sb_live_object *objects, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (objects[i].alive)
            return false;
    return true;
}

bool sb_object_add(sb_stage *stage, const sb_pool *pool, const sb_live_object *at, double life_s) {
    uint32_t first = pool->first, end = first + pool->size * pool->copies;
    while (first < end && !is_free(&stage->objects[first], pool->size))
        first += pool->size;
    if (first == end)
        return false;
    for (uint32_t i = 0; i < pool->size; i++)
        sb_object_begin(stage, first + i);

    sb_live_object *added = &stage->objects[first];
    sb_vec3 own = added->stance.scale;
    sb_affine world = sb_object_world(at);
    place(added, &world);
    for (uint32_t depth = 0; at->parent && depth < SB_LIMIT_BRICKS_DEPTH; depth++)
        at = at->parent;
    added->stance.scale = (sb_vec3){own.x * at->stance.scale.x, own.y * at->stance.scale.y, own.z * at->stance.scale.z};
    added->life_s = life_s;
    return true;
}

// ---- Variables

static void write(const sb_stage *stage, uint32_t signal, const double *values, uint32_t count) {
    for (uint32_t i = 0; signal != SB_NONE && i < count; i++)
        stage->io->signals[signal + i] = isfinite(values[i]) ? values[i] : 0;
}

static void write_pose(const sb_stage *stage, const sb_brick_object *data, const sb_live_object *object) {
    sb_vec3 p = object->stance.position, s = object->stance.scale;
    sb_quat q = object->rotation;
    if (!data->nested) {
        sb_affine world = sb_object_world(object);
        sb_affine_decompose(&world, &p, &q, &s);
    }
    write(stage, data->pose_signal, (double[]){p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z}, SB_POSE_VARIABLES);
}

void sb_object_publish(const sb_stage *stage, uint32_t index) {
    const sb_brick_object *data = &stage->data->objects.at[index];
    const sb_live_object *object = &stage->objects[index];
    write(stage, data->shown_signal, &(double){object->alive && !object->hidden}, 1);
    if (!object->alive)
        return;
    if (data->pose_signal != SB_NONE)
        write_pose(stage, data, object);
    write(stage, data->color_signal, object->stance.color, 4);
    write(stage, data->look_signal, &(double){object->look}, 1);
    write(stage, data->states_signal, &(double){object->states}, 1);
    for (uint32_t n = 0, i = data->first[SB_PROPERTIES]; n < data->owns[SB_PROPERTIES]; n++, i++)
        write(stage, stage->data->properties.at[i].signal, &(double){sb_value_number(&stage->properties[i])}, 1);
}
