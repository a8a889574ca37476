// Objects: adding and ending them, their states, their hierarchy, and the variables that show them.
#include "runtime/machines/bricks/play.h"

void sb_brick_list_clear(sb_brick_link *head) {
    head->next = head->previous = head;
}

void sb_brick_list_append(sb_brick_link *head, sb_brick_link *item) {
    if (item->next)
        return;
    *item = (sb_brick_link){.next = head, .previous = head->previous};
    head->previous = head->previous->next = item;
}

void sb_brick_list_remove(sb_brick_link *item) {
    if (!item->next)
        return;
    item->previous->next = item->next;
    item->next->previous = item->previous;
    *item = (sb_brick_link){0};
}

// ---- Hierarchy

static sb_affine stance_of(const sb_brick_object_state *object) {
    return sb_affine_compose(object->transform.position, object->rotation, object->transform.scale);
}

// Parent actuators can chain objects beyond the limit; ancestors that far up are then ignored.
sb_affine sb_brick_object_frame(const sb_brick_object_state *object) {
    sb_affine frame = object->base;
    for (uint32_t depth = 0; (object = object->parent) && depth < SB_LIMIT_BRICKS_DEPTH; depth++) {
        sb_affine transform = stance_of(object);
        frame = sb_affine_mul(&transform, &frame);
        frame = sb_affine_mul(&object->base, &frame);
    }
    return frame;
}

sb_affine sb_brick_object_world(const sb_brick_object_state *object) {
    sb_affine frame = sb_brick_object_frame(object), transform = stance_of(object);
    return sb_affine_mul(&frame, &transform);
}

sb_brick_object_state *sb_brick_object_walk(const sb_brick_object_state *root, const sb_brick_object_state *object) {
    if (object->children.next != &object->children)
        return (sb_brick_object_state *)object->children.next;
    for (; object != root; object = object->parent)
        if (object->family.next != &object->parent->children)
            return (sb_brick_object_state *)object->family.next;
    return NULL;
}

static void attach(sb_brick_object_state *object, sb_brick_object_state *parent) {
    sb_brick_list_remove(&object->family);
    object->parent = parent;
    if (parent)
        sb_brick_list_append(&parent->children, &object->family);
}

static void place(sb_brick_object_state *object, const sb_affine *transform) {
    object->base = SB_AFFINE_IDENTITY;
    sb_affine_decompose(transform, &object->transform.position, &object->rotation, &object->transform.scale);
}

void sb_brick_object_set_parent(sb_brick_object_state *object, sb_brick_object_state *parent) {
    uint32_t depth = 0;
    for (const sb_brick_object_state *above = parent; above; above = above->parent)
        if (above == object || ++depth > SB_LIMIT_BRICKS_DEPTH)
            return;
    sb_affine world = sb_brick_object_world(object),
              frame = parent ? sb_brick_object_world(parent) : SB_AFFINE_IDENTITY, inverse;
    if (parent == object->parent || !sb_affine_invert(&frame, &inverse))
        return;
    attach(object, parent);
    // Any shear goes into the base, so that the world transform stays exactly.
    sb_affine local = sb_affine_mul(&inverse, &world);
    place(object, &local);
    sb_affine transform = stance_of(object);
    if (sb_affine_invert(&transform, &inverse))
        object->base = sb_affine_mul(&local, &inverse);
}

// ---- States

static void link_controller(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_controller *controller = &machine->data->controllers.at[index];
    machine->controllers[index] = (sb_brick_controller_state){.active = true, .fresh = true};
    SB_EACH (const uint32_t, sensor, controller->sensors)
        if (!machine->sensors[*sensor].links++ && machine->objects[machine->data->sensors.at[*sensor].owner].alive)
            sb_brick_sensor_wake(machine, *sensor);
    SB_EACH (const uint32_t, actuator, controller->actuators)
        machine->actuators[*actuator].links++;
}

static void unlink_controller(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_controller *controller = &machine->data->controllers.at[index];
    machine->controllers[index] = (sb_brick_controller_state){0};
    SB_EACH (const uint32_t, sensor, controller->sensors)
        if (!--machine->sensors[*sensor].links)
            sb_brick_list_remove(&machine->sensors[*sensor].awake);
    SB_EACH (const uint32_t, actuator, controller->actuators)
        if (!--machine->actuators[*actuator].links)
            machine->actuators[*actuator].playback.running = false;
}

// The new state's controllers are linked before the old state's are unlinked, so a sensor that both use stays awake.
void sb_brick_object_set_states(sb_bricks_state *machine, uint32_t index, uint32_t states) {
    const sb_brick_object *object = &machine->data->objects.at[index];
    uint32_t first = object->first[SB_BRICK_CONTROLLERS], end = first + object->owns[SB_BRICK_CONTROLLERS];
    machine->objects[index].states = states;
    for (uint32_t i = first; i < end; i++)
        if (!machine->controllers[i].active && machine->data->controllers.at[i].states & states)
            link_controller(machine, i);
    for (uint32_t i = first; i < end; i++)
        if (machine->controllers[i].active && !(machine->data->controllers.at[i].states & states))
            unlink_controller(machine, i);
}

// ---- Adding and removing objects

void sb_brick_object_begin(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_object *data = &machine->data->objects.at[index];
    sb_brick_object_state *object = &machine->objects[index];
    object->base = data->base;
    object->transform = data->transform;
    object->rotation = sb_brick_quat_of_angles(data->transform.angles);
    object->hidden = data->hidden;
    object->alive = true;
    object->look = 0;
    for (uint32_t i = data->shape_signal; i < data->shape_signal + data->shape_count; i++)
        machine->io->signals[i] = machine->io->asset->signals.at[i].initial;
    attach(object, data->parent == SB_NONE ? NULL : &machine->objects[data->parent]);
    for (uint32_t n = 0, i = data->first[SB_BRICK_PROPERTIES]; n < data->owns[SB_BRICK_PROPERTIES]; n++, i++)
        machine->properties[i] = sb_brick_value_of_literal(&machine->data->properties.at[i].initial);
    for (uint32_t n = 0, i = data->first[SB_BRICK_SENSORS]; n < data->owns[SB_BRICK_SENSORS]; n++, i++)
        if (machine->sensors[i].links) // a controller of an object that began earlier links to it
            sb_brick_sensor_wake(machine, i);
    sb_brick_object_set_states(machine, index, data->states);
}

void sb_brick_object_end(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_object *data = &machine->data->objects.at[index];
    sb_brick_object_state *object = &machine->objects[index];
    sb_brick_object_set_states(machine, index, 0);
    for (uint32_t n = 0, i = data->first[SB_BRICK_SENSORS]; n < data->owns[SB_BRICK_SENSORS]; n++, i++) {
        sb_brick_list_remove(&machine->sensors[i].awake);
        machine->sensors[i] = (sb_brick_sensor_state){.links = machine->sensors[i].links};
    }
    for (uint32_t n = 0, i = data->first[SB_BRICK_ACTUATORS]; n < data->owns[SB_BRICK_ACTUATORS]; n++, i++) {
        sb_brick_actuator_state *live = &machine->actuators[i];
        bool holds = live->active && machine->data->actuators.at[i].kind == SB_BRICK_ACTUATOR_SET;
        *live = (sb_brick_actuator_state){
            .links = live->links, .complained = live->complained, .releasing = live->releasing || holds};
    }
    sb_brick_list_remove(&object->active_actuators);
    attach(object, NULL);
    object->alive = object->ending = false;
    object->life_s = 0;
}

static bool is_free(const sb_brick_object_state *objects, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (objects[i].alive)
            return false;
    return true;
}

bool sb_brick_object_add(sb_bricks_state *machine, const sb_brick_pool *pool, const sb_brick_object_state *at,
                         double life_s) {
    uint32_t first = pool->first, end = first + pool->size * pool->copies;
    while (first < end && !is_free(&machine->objects[first], pool->size))
        first += pool->size;
    if (first == end)
        return false;
    for (uint32_t i = 0; i < pool->size; i++)
        sb_brick_object_begin(machine, first + i);

    sb_brick_object_state *added = &machine->objects[first];
    sb_vec3 own = added->transform.scale;
    sb_affine world = sb_brick_object_world(at);
    place(added, &world);
    for (uint32_t depth = 0; at->parent && depth < SB_LIMIT_BRICKS_DEPTH; depth++)
        at = at->parent;
    added->transform.scale =
        (sb_vec3){own.x * at->transform.scale.x, own.y * at->transform.scale.y, own.z * at->transform.scale.z};
    added->life_s = life_s;
    return true;
}

// ---- Variables

void sb_brick_publish(const sb_bricks_state *machine, uint32_t signal, const double *values, uint32_t count) {
    for (uint32_t i = 0; signal != SB_NONE && i < count; i++)
        machine->io->signals[signal + i] = isfinite(values[i]) ? values[i] : 0;
}

static void write_pose(const sb_bricks_state *machine, uint32_t signal, sb_vec3 p, sb_quat q, sb_vec3 s) {
    sb_brick_publish(machine, signal, (double[]){p.x, p.y, p.z, q.x, q.y, q.z, q.w, s.x, s.y, s.z},
                     SB_BRICK_POSE_VARIABLES);
}

void sb_brick_publish_place(const sb_bricks_state *machine, uint32_t signal, const sb_affine *place) {
    sb_vec3 position, scale;
    sb_quat rotation;
    sb_affine_decompose(place, &position, &rotation, &scale);
    write_pose(machine, signal, position, rotation, scale);
}

void sb_brick_object_publish(const sb_bricks_state *machine, uint32_t index) {
    const sb_brick_object *data = &machine->data->objects.at[index];
    const sb_brick_object_state *object = &machine->objects[index];
    sb_brick_publish(machine, data->shown_signal, &(double){object->alive && !object->hidden}, 1);
    if (!object->alive)
        return;
    if (data->nested) {
        write_pose(machine, data->pose_signal, object->transform.position, object->rotation, object->transform.scale);
    } else if (data->pose_signal != SB_NONE) {
        sb_affine world = sb_brick_object_world(object);
        sb_brick_publish_place(machine, data->pose_signal, &world);
    }
    sb_brick_publish(machine, data->color_signal, object->transform.color, 4);
    sb_brick_publish(machine, data->look_signal, &(double){object->look}, 1);
    sb_brick_publish(machine, data->states_signal, &(double){object->states}, 1);
    for (uint32_t n = 0, i = data->first[SB_BRICK_PROPERTIES]; n < data->owns[SB_BRICK_PROPERTIES]; n++, i++)
        sb_brick_publish(machine, machine->data->properties.at[i].signal,
                         &(double){sb_brick_value_number(&machine->properties[i])}, 1);
}
