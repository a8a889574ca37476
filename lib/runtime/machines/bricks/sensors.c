// Sensors: how each kind is evaluated in a frame, and the rules that turn its result into pulses.
#include "runtime/machines/bricks/play.h"

#include "base/number.h"

// Kinds are evaluated by rank, and within a rank in order of activation.
enum { RANK_ACTUATOR, RANK_KEY, RANK_POINTER, RANK_MESSAGE, RANK_BASIC, RANK_NEAR };

static uint32_t rank_of(sb_brick_sensor_kind kind) {
    if (kind == SB_BRICK_SENSOR_NEAR)
        return RANK_NEAR;
    return kind <= SB_BRICK_SENSOR_SIGNAL ? (uint32_t)kind : SB_MIN((uint32_t)kind - 1, (uint32_t)RANK_BASIC);
}

void sb_brick_sensor_wake(sb_bricks_state *machine, uint32_t index) {
    const sb_brick_sensor *sensor = &machine->data->sensors.at[index];
    sb_brick_sensor_state *live = &machine->sensors[index];
    sb_brick_list_append(&machine->awake[rank_of(sensor->kind)], &live->awake);
    live->fresh = true;
    live->state = false;
    live->frames = 0;
    // Most kinds start from a false value, which Invert turns into a true result. Those that count frames always start
    // false.
    bool counts = sensor->kind == SB_BRICK_SENSOR_DELAY || sensor->kind == SB_BRICK_SENSOR_RANDOM ||
                  sensor->kind == SB_BRICK_SENSOR_NEAR;
    live->found = live->midway = sensor->invert && !counts && sensor->kind != SB_BRICK_SENSOR_MESSAGE;
    if (sensor->kind == SB_BRICK_SENSOR_RANDOM)
        live->bits =
            (sb_brick_random_bits){.word = sb_brick_random_next(&machine->generators[sensor->subject]), .left = 32};
}

// ---- Evaluating

static bool has_mail(const sb_bricks_state *machine, uint32_t mailbox) {
    return machine->mail[mailbox][machine->frame & 1] == machine->frame;
}

static bool delay_is_over(const sb_brick_sensor *sensor, sb_brick_sensor_state *live) {
    if (!live->frames)
        live->found = false; // a new cycle starts without an event
    bool over = live->frames >= sensor->low;
    if (live->frames < sensor->low + sensor->high) {
        live->frames++;
        return over;
    }
    live->frames = sensor->repeat ? 0 : SB_MAX(live->frames, 1);
    return sensor->high == 0;
}

static bool property_equals(sb_brick_value *value, const sb_brick_sensor *sensor) {
    const char *operand = sensor->text ? sensor->text : "";
    if (value->type == SB_BRICK_VALUE_BOOL)
        return sb_str_is_nocase(sb_str_of(operand), sb_brick_value_text(value));
    if (value->type == SB_BRICK_VALUE_FLOAT && value->real == sensor->low)
        return true;
    return value->type && strcmp(sb_brick_value_text(value), operand) == 0;
}

static bool property_is_between(const sb_brick_value *value, const sb_brick_sensor *sensor) {
    double number = sb_brick_value_number(value);
    if (value->type == SB_BRICK_VALUE_STRING && !sb_number_scan(sb_str_trim(sb_str_of(value->text)), &number))
        number = 0;
    number = sb_brick_value_of(SB_BRICK_VALUE_FLOAT, number).real;
    return value->type && number >= sensor->low && number <= sensor->high;
}

static bool property_has_changed(sb_brick_value *value, sb_brick_value *memory) {
    bool changed = value->type && strcmp(sb_brick_value_text(value), sb_brick_value_text(memory)) != 0;
    *memory = *value;
    return changed;
}

static double distance_to(const sb_brick_object_state *object, const sb_box *box, sb_vec3 point) {
    sb_affine world = sb_brick_object_world(object), inverse;
    sb_vec3 nearest = {0};
    if (sb_affine_invert(&world, &inverse)) {
        sb_vec3 p = sb_affine_point(&inverse, point);
        nearest = (sb_vec3){sb_clamp(p.x, box->min.x, box->max.x), sb_clamp(p.y, box->min.y, box->max.y),
                            sb_clamp(p.z, box->min.z, box->max.z)};
    }
    return sb_length(sb_sub(sb_affine_point(&world, nearest), point));
}

static bool someone_is_near(const sb_bricks_state *machine, const sb_brick_sensor *sensor, double radius_m) {
    sb_vec3 centre = sb_brick_object_world(&machine->objects[sensor->owner]).origin;
    SB_EACH (const sb_brick_actor, actor, machine->data->actor_sets.at[sensor->subject].actors) {
        const sb_brick_object_state *object = &machine->objects[actor->object];
        if (object->alive && actor->object != sensor->owner &&
            (actor->property == SB_NONE || machine->properties[actor->property].type) &&
            distance_to(object, &machine->data->objects.at[actor->object].box, centre) <= radius_m)
            return true;
    }
    return false;
}

static bool find(sb_bricks_state *machine, const sb_brick_sensor *sensor, sb_brick_sensor_state *live) {
    sb_brick_value *properties = machine->properties;
    switch (sensor->kind) {
    case SB_BRICK_SENSOR_ACTUATOR: return machine->actuators[sensor->subject].active;
    case SB_BRICK_SENSOR_KEY:
    case SB_BRICK_SENSOR_SIGNAL: return live->input != 0;
    case SB_BRICK_SENSOR_MOVEMENT: return live->input != live->last_input && machine->frame > 1;
    case SB_BRICK_SENSOR_MESSAGE: return has_mail(machine, sensor->subject) || has_mail(machine, sensor->other);
    case SB_BRICK_SENSOR_DELAY: return delay_is_over(sensor, live);
    case SB_BRICK_SENSOR_EQUAL: return property_equals(&properties[sensor->subject], sensor);
    case SB_BRICK_SENSOR_UNEQUAL: return !property_equals(&properties[sensor->subject], sensor);
    case SB_BRICK_SENSOR_BETWEEN: return property_is_between(&properties[sensor->subject], sensor);
    case SB_BRICK_SENSOR_CHANGED: return property_has_changed(&properties[sensor->subject], &properties[sensor->other]);
    case SB_BRICK_SENSOR_NEAR: return someone_is_near(machine, sensor, live->found ? sensor->high : sensor->low);
    case SB_BRICK_SENSOR_RANDOM:
        if (++live->frames <= sensor->skip)
            return live->found;
        live->frames = 0;
        return sb_brick_random_bit(&machine->generators[sensor->subject], &live->bits);
    default: return true;
    }
}

static bool is_event(const sb_brick_sensor *sensor, const sb_brick_sensor_state *live, bool found) {
    bool changed = found != live->found, forced = live->fresh && sensor->level;
    switch (sensor->kind) {
    case SB_BRICK_SENSOR_ACTUATOR: return changed || found != live->midway || forced;
    case SB_BRICK_SENSOR_KEY:
        return live->input != live->last_input || (changed && (!found || sensor->level)) || forced;
    case SB_BRICK_SENSOR_MOVEMENT:
    case SB_BRICK_SENSOR_MESSAGE: return found || changed;
    case SB_BRICK_SENSOR_ALWAYS: return live->fresh;
    case SB_BRICK_SENSOR_RANDOM:
    case SB_BRICK_SENSOR_NEAR: return changed;
    default: return changed || forced;
    }
}

// ---- Pulses

static bool wraps(uint32_t *count, uint32_t skip) {
    if (++*count <= skip)
        return false;
    *count = 0;
    return true;
}

static bool pulses(const sb_brick_sensor *sensor, sb_brick_sensor_state *live, bool value, bool event) {
    bool was = live->state, pulse = event && (value || !sensor->tap);
    if (pulse)
        live->true_count = live->false_count = 0;
    if (!event && sensor->true_pulse && wraps(&live->true_count, sensor->skip))
        pulse |= value;
    if (!event && sensor->false_pulse && !sensor->tap && wraps(&live->false_count, sensor->skip))
        pulse |= !value;
    live->state = value && (pulse || !sensor->tap);
    return pulse || (sensor->tap && was);
}

static void evaluate(sb_bricks_state *machine, sb_brick_sensor_state *live) {
    const sb_brick_sensor *sensor = &machine->data->sensors.at[live - machine->sensors];
    if (sb_brick_is_suspended(machine, sensor->owner))
        return;
    bool found = find(machine, sensor, live), event = is_event(sensor, live, found);
    live->found = live->midway = found;
    live->fresh = false;
    bool pulse = pulses(sensor, live, found != (sensor->invert && sensor->kind != SB_BRICK_SENSOR_MESSAGE), event);
    if (!pulse && !sensor->level)
        return;
    SB_EACH (const uint32_t, index, sensor->controllers) {
        sb_brick_controller_state *controller = &machine->controllers[*index];
        if (controller->active && (pulse || controller->fresh)) {
            controller->pulsed = true;
            sb_brick_list_append(&machine->active_controllers,
                                 &machine->objects[machine->data->controllers.at[*index].owner].active_controllers);
        }
    }
}

static double input_of(const sb_bricks_state *machine, const sb_brick_sensor *sensor) {
    return sensor->input.count ? sb_formula_eval(&sensor->input, &machine->io->scope) : 0;
}

void sb_brick_sensors_listen(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->sensors.count; i++) {
        sb_brick_sensor_state *live = &machine->sensors[i];
        if (live->input == 0 && live->missed == 0)
            live->missed = input_of(machine, &machine->data->sensors.at[i]);
    }
}

void sb_brick_sensors_settle(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->sensors.count; i++)
        machine->sensors[i].input = input_of(machine, &machine->data->sensors.at[i]);
}

static void advance_timers(sb_bricks_state *machine) {
    for (uint32_t i = 0; i < machine->data->properties.count; i++)
        if (machine->data->properties.at[i].timer &&
            !sb_brick_is_suspended(machine, machine->data->properties.at[i].owner))
            machine->properties[i].real += (float)(1 / machine->data->rate_hz);
}

void sb_brick_sensors_run(sb_bricks_state *machine) {
    // Inactive sensors sample their inputs too: a key that goes down as its sensor is activated is an event, and a held
    // one is not.
    for (uint32_t i = 0; i < machine->data->sensors.count; i++) {
        sb_brick_sensor_state *live = &machine->sensors[i];
        live->last_input = live->input;
        live->input = live->missed != 0 ? live->missed : input_of(machine, &machine->data->sensors.at[i]);
        live->missed = 0;
    }
    for (uint32_t rank = 0; rank <= RANK_NEAR; rank++) {
        if (rank == RANK_MESSAGE)
            advance_timers(machine);
        for (sb_brick_link *item = machine->awake[rank].next; item != &machine->awake[rank]; item = item->next)
            evaluate(machine, (sb_brick_sensor_state *)item);
    }
}

void sb_brick_sensors_sample_actuators(sb_bricks_state *machine) {
    const sb_brick_link *head = &machine->awake[RANK_ACTUATOR];
    for (sb_brick_link *item = head->next; item != head; item = item->next) {
        sb_brick_sensor_state *live = (sb_brick_sensor_state *)item;
        const sb_brick_actuator_state *watched =
            &machine->actuators[machine->data->sensors.at[live - machine->sensors].subject];
        live->midway = watched->active && (watched->positive || !watched->negative);
    }
}
