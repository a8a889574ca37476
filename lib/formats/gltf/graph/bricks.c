// The bricks' frames, sensors and controllers.
#include "formats/gltf/graph/bricks.h"

#include "base/number.h"

#define NUMBER(number) sb_graph_number(m->g, number)
#define VARIABLE(initial) sb_graph_variable(m->g, initial)

// Of the frames that are due, a tick runs at most so many. Viewers cut a longer loop short.
#define MOST_FRAMES 100

typedef struct controller_state {
    graph_value active; // from its object's states
    graph_value was_active, fresh, pulsed;
} controller_state;

typedef struct sensor_state {
    graph_value input, last_input, missed; // the last is an input that came and went between two frames
    graph_value awake, fresh, found, frames, true_count, false_count;
} sensor_state;

// ---- Sensors

static graph_value input_of(const graph_bricks *m, const sb_brick_sensor *sensor) {
    return sensor->input.count ? sb_graph_formula(m->scope, &sensor->input) : NUMBER(0);
}

static graph_value delay_is_over(const graph_bricks *m, const sb_brick_sensor *sensor, const sensor_state *live) {
    gltf_graph *g = m->g;
    graph_value over = VARIABLE(0), low = NUMBER(sensor->low), high = NUMBER(sensor->high),
                repeat = NUMBER(sensor->repeat);
    GRAPH_SET(g, live->found, "found & frames", live->found, live->frames);
    GRAPH_SET(g, over, "if[frames < low + high, frames >= low, high == 0]", live->frames, low, high);
    GRAPH_SET(g, live->frames, "if[frames < low + high, frames + 1, if[repeat, 0, max[frames, 1]]]", live->frames, low,
              high, repeat);
    return over;
}

// A property is compared by its text, and a float by its number too.
static graph_value property_equals(graph_bricks *m, const sb_brick_sensor *sensor) {
    graph_brick_value property = sb_graph_brick_property(m, sensor->subject);
    sb_str text = sb_str_of(sensor->text ? sensor->text : "");
    double wanted = property.type == SB_BRICK_VALUE_FLOAT ? sensor->low : NAN, whole;
    if (property.type == SB_BRICK_VALUE_BOOL && sb_str_among_nocase(text, "true false", ' '))
        wanted = sb_str_is_nocase(text, "true");
    if (property.type == SB_BRICK_VALUE_INT && sb_number_scan(text, &whole) &&
        strcmp(text.at, sb_sprintf(m->g->arena, "%.0f", whole)) == 0)
        wanted = whole;
    graph_value operand = NUMBER(wanted);
    return GRAPH_EVAL(m->g, "abs[number - operand] <= 1e-7 * abs[operand]", property.number, operand);
}

static graph_value property_has_changed(graph_bricks *m, const sb_brick_sensor *sensor) {
    graph_value changed = VARIABLE(0), memory = m->properties[sensor->other];
    graph_value now = sb_graph_brick_property(m, sensor->subject).number;
    GRAPH_SET(m->g, changed, "now != memory", now, memory);
    sb_graph_assign(m->g, memory, now);
    return changed;
}

static graph_value find(graph_bricks *m, const sb_brick_sensor *sensor, const sensor_state *live) {
    gltf_graph *g = m->g;
    switch (sensor->kind) {
    case SB_BRICK_SENSOR_ALWAYS: return NUMBER(1);
    case SB_BRICK_SENSOR_KEY:
    case SB_BRICK_SENSOR_SIGNAL: return GRAPH_EVAL(g, "input != 0", live->input);
    case SB_BRICK_SENSOR_MOVEMENT:
        return GRAPH_EVAL(g, "input != last_input & frame > 1", live->input, live->last_input, m->frame);
    case SB_BRICK_SENSOR_DELAY: return delay_is_over(m, sensor, live);
    case SB_BRICK_SENSOR_EQUAL: return property_equals(m, sensor);
    case SB_BRICK_SENSOR_UNEQUAL: return GRAPH_APPLY(g, GRAPH_NOT, sb_graph_as_bool(g, property_equals(m, sensor)));
    case SB_BRICK_SENSOR_CHANGED: return property_has_changed(m, sensor);
    case SB_BRICK_SENSOR_MESSAGE: {
        graph_value own = m->mail[sensor->subject].here, other = m->mail[sensor->other].here;
        return GRAPH_EVAL(g, "own | other", own, other);
    }
    case SB_BRICK_SENSOR_BETWEEN: {
        graph_value x = sb_graph_brick_property(m, sensor->subject).number, low = NUMBER(sensor->low),
                    high = NUMBER(sensor->high);
        return GRAPH_EVAL(g, "x >= low & x <= high", x, low, high);
    }
    default: m->lack = "a near, random or actuator sensor"; return NUMBER(0);
    }
}

// The condition on which what a sensor finds is an event.
static const char *event_rule(sb_brick_sensor_kind kind) {
    switch (kind) {
    case SB_BRICK_SENSOR_KEY: return "input != last_input | now != found & (!now | level) | fresh & level";
    case SB_BRICK_SENSOR_MOVEMENT:
    case SB_BRICK_SENSOR_MESSAGE: return "now | found";
    case SB_BRICK_SENSOR_ALWAYS: return "fresh";
    default: return "now != found | fresh & level";
    }
}

// In a frame with no event, a pulse mode counts up to its next pulse.
static void repeat_pulse(const graph_bricks *m, const sb_brick_sensor *sensor, graph_value count, graph_value pulse,
                         graph_value when) {
    graph_value skip = NUMBER(sensor->skip);
    GRAPH_SET(m->g, count, "if[count < skip, count + 1, 0]", count, skip);
    GRAPH_SET(m->g, pulse, "pulse | count == 0 & when", pulse, count, when);
}

// Returns whether it pulses.
static graph_value evaluate(graph_bricks *m, const sb_brick_sensor *sensor, const sensor_state *live) {
    gltf_graph *g = m->g;
    graph_value now = find(m, sensor, live), pulse = VARIABLE(0), state = m->sensors[sensor - m->data->sensors.at];
    graph_value level = NUMBER(sensor->level), tap = NUMBER(sensor->tap), was = VARIABLE(0), zero = NUMBER(0);
    graph_value invert = NUMBER(sensor->invert && sensor->kind != SB_BRICK_SENSOR_MESSAGE);
    graph_value result = GRAPH_EVAL(g, "now ^ invert", now, invert);
    sb_graph_if(g, GRAPH_EVAL(g, event_rule(sensor->kind), now, live->found, live->fresh, level, live->input,
                              live->last_input));
    GRAPH_SET(g, pulse, "result | !tap", result, tap);
    GRAPH_SET(g, live->true_count, "if[pulse, 0, true_count]", pulse, live->true_count);
    GRAPH_SET(g, live->false_count, "if[pulse, 0, false_count]", pulse, live->false_count);
    sb_graph_else(g);
    sb_graph_assign(g, pulse, zero);
    if (sensor->true_pulse)
        repeat_pulse(m, sensor, live->true_count, pulse, result);
    if (sensor->false_pulse && !sensor->tap)
        repeat_pulse(m, sensor, live->false_count, pulse, GRAPH_EVAL(g, "!result", result));
    sb_graph_end(g);
    sb_graph_assign(g, was, state);
    GRAPH_SET(g, state, "result & (pulse | !tap)", result, pulse, tap);
    sb_graph_assign(g, live->found, now);
    sb_graph_assign(g, live->fresh, zero);
    return GRAPH_EVAL(g, "pulse | tap & was", pulse, tap, was);
}

// A sensor is awake while one of its controllers is active.
static void run_sensor(graph_bricks *m, uint32_t index, sensor_state *live, const controller_state *controllers) {
    gltf_graph *g = m->g;
    const sb_brick_sensor *sensor = &m->data->sensors.at[index];
    graph_value linked = NUMBER(0), current = input_of(m, sensor), zero = NUMBER(0), level = NUMBER(sensor->level);
    SB_EACH (const uint32_t, controller, sensor->controllers)
        linked = GRAPH_EVAL(g, "linked | active", linked, controllers[*controller].active);
    sb_graph_assign(g, live->last_input, live->input);
    GRAPH_SET(g, live->input, "if[missed, missed, current]", live->missed, current);
    sb_graph_assign(g, live->missed, zero);

    sb_graph_if(g, GRAPH_EVAL(g, "linked & !awake", linked, live->awake));
    bool starts_false = sensor->kind == SB_BRICK_SENSOR_DELAY || sensor->kind == SB_BRICK_SENSOR_MESSAGE;
    sb_graph_assign(g, live->found, NUMBER(sensor->invert && !starts_false));
    sb_graph_assign(g, live->fresh, NUMBER(1));
    sb_graph_assign(g, live->frames, zero);
    sb_graph_assign(g, m->sensors[index], zero);
    sb_graph_end(g);
    sb_graph_assign(g, live->awake, linked);

    sb_graph_if(g, live->awake);
    graph_value pulse = evaluate(m, sensor, live);
    SB_EACH (const uint32_t, controller, sensor->controllers) {
        const controller_state *c = &controllers[*controller];
        GRAPH_SET(g, c->pulsed, "pulsed | active & (pulse | level & fresh)", c->pulsed, c->active, pulse, level,
                  c->fresh);
    }
    sb_graph_end(g);
}

// ---- Controllers

static graph_value decide(graph_bricks *m, const sb_brick_controller *controller) {
    static const char *const gates[] = {"count == all", "count != all", "count > 0",
                                        "count == 0",   "count == 1",   "count != 1"};
    if (controller->gate == SB_BRICK_GATE_EXPRESSION)
        return sb_graph_brick_expression(m, &controller->expression).number;
    graph_value count = NUMBER(0), all = NUMBER(controller->sensors.count);
    SB_EACH (const uint32_t, sensor, controller->sensors) {
        graph_value state = m->sensors[*sensor];
        count = GRAPH_EVAL(m->g, "count + state", count, state);
    }
    return GRAPH_EVAL(m->g, gates[controller->gate], count, all);
}

static void run_controller(graph_bricks *m, const sb_brick_controller *controller, const controller_state *live) {
    gltf_graph *g = m->g;
    if (controller->gate == SB_BRICK_GATE_INERT)
        return;
    sb_graph_if(g, live->pulsed);
    sb_graph_assign(g, live->pulsed, NUMBER(0));
    sb_graph_assign(g, live->fresh, NUMBER(0));
    sb_graph_if(g, decide(m, controller));
    SB_EACH (const uint32_t, actuator, controller->actuators)
        sb_graph_assign(g, m->actuators[*actuator].positive, NUMBER(1));
    sb_graph_else(g);
    SB_EACH (const uint32_t, actuator, controller->actuators)
        sb_graph_assign(g, m->actuators[*actuator].negative, NUMBER(1));
    sb_graph_end(g);
    sb_graph_end(g);
}

// ---- Variables

// Only the states that an object can ever be in have a variable.
static void begin_object(const graph_bricks *m, uint32_t index) {
    const sb_brick_object *object = &m->data->objects.at[index];
    uint32_t possible = object->states;
    for (uint32_t n = 0, i = object->first[SB_BRICK_ACTUATORS]; n < object->owns[SB_BRICK_ACTUATORS]; n++, i++)
        possible |= m->data->actuators.at[i].kind == SB_BRICK_ACTUATOR_STATE ? m->data->actuators.at[i].mask : 0;
    for (uint32_t bit = 0; bit < GRAPH_BRICK_STATES; bit++)
        m->objects[index].states[bit] = possible >> bit & 1 ? VARIABLE(object->states >> bit & 1) : 0;
    m->objects[index].hidden = VARIABLE(object->hidden);

    // What no actuator changes stays as it is at rest.
    const uint32_t runs[][2] = {{object->pose_signal, SB_BRICK_POSE_VARIABLES}, {object->color_signal, 4}};
    for (size_t r = 0; r < SB_COUNT(runs); r++)
        for (uint32_t signal = runs[r][0]; runs[r][0] != SB_NONE && signal < runs[r][0] + runs[r][1]; signal++)
            sb_graph_start_at(
                m->g, sb_graph_signal(m->scope, signal),
                sb_instance_get(m->scope->p->w->recording->rest, sb_signal_slot(&m->scope->placed, signal)));
}

// The sum over the states in `mask` that an object is in, each as its bit.
static graph_value states_among(const graph_bricks *m, uint32_t object, uint32_t mask) {
    graph_value sum = NUMBER(0);
    for (uint32_t bit = 0; bit < GRAPH_BRICK_STATES; bit++) {
        graph_value state = m->objects[object].states[bit], weight = NUMBER(mask & 1U << bit);
        sum = state ? GRAPH_EVAL(m->g, "sum + state*weight", sum, state, weight) : sum;
    }
    return sum;
}

static controller_state *begin_controllers(const graph_bricks *m) {
    controller_state *controllers = GRAPH_BRICK_VARIABLES(m, controller_state, m->data->controllers.count);
    for (uint32_t i = 0; i < m->data->actuators.count; i++)
        m->actuators[i].linked = NUMBER(0);
    for (uint32_t i = 0; i < m->data->controllers.count; i++) {
        const sb_brick_controller *controller = &m->data->controllers.at[i];
        graph_value active = controllers[i].active =
            sb_graph_as_bool(m->g, states_among(m, controller->owner, controller->states));
        SB_EACH (const uint32_t, actuator, controller->actuators)
            m->actuators[*actuator].linked =
                GRAPH_EVAL(m->g, "linked | active", m->actuators[*actuator].linked, active);
    }
    return controllers;
}

static void publish(const graph_bricks *m, uint32_t signal, graph_value value) {
    if (signal != SB_NONE)
        sb_graph_assign(m->g, sb_graph_signal(m->scope, signal), value);
}

// ---- Frames

static void run_frame(graph_bricks *m, sensor_state *sensors) {
    gltf_graph *g = m->g;
    const sb_bricks *data = m->data;
    const controller_state *controllers = begin_controllers(m);
    for (const controller_state *c = controllers; c < controllers + data->controllers.count; c++) {
        GRAPH_SET(g, c->fresh, "active & (fresh | !was_active)", c->active, c->fresh, c->was_active);
        sb_graph_assign(g, c->was_active, c->active);
    }
    for (const graph_mailbox *box = m->mail; box < m->mail + data->mailbox_count; box++) {
        sb_graph_assign(g, box->here, box->arriving);
        sb_graph_assign(g, box->arriving, NUMBER(0));
    }
    for (uint32_t i = 0; i < data->properties.count; i++) {
        graph_value timer = m->properties[i], period = NUMBER(1 / data->rate_hz);
        if (data->properties.at[i].timer)
            GRAPH_SET(g, timer, "timer + period", timer, period);
    }
    for (uint32_t i = 0; i < data->sensors.count; i++)
        run_sensor(m, i, &sensors[i], controllers);
    for (uint32_t i = 0; i < data->controllers.count; i++)
        run_controller(m, &data->controllers.at[i], &controllers[i]);
    sb_graph_brick_act(m);
}

static void run_frames(graph_bricks *m) {
    gltf_graph *g = m->g;
    sensor_state *sensors = GRAPH_BRICK_VARIABLES(m, sensor_state, m->data->sensors.count);
    graph_value frame = m->frame = VARIABLE(0), now = m->scope->p->elapsed, rate = NUMBER(m->data->rate_hz),
                most = NUMBER(MOST_FRAMES);
    graph_value due = GRAPH_EVAL(g, "floor[now*rate + 1e-6] + 1", now, rate);
    sb_graph_if(g, GRAPH_EVAL(g, "due <= frame", due, frame));
    for (uint32_t i = 0; i < m->data->sensors.count; i++) {
        graph_value current = input_of(m, &m->data->sensors.at[i]);
        GRAPH_SET(g, sensors[i].missed, "if[input | missed, missed, current]", sensors[i].input, sensors[i].missed,
                  current);
    }
    sb_graph_end(g);
    GRAPH_SET(g, frame, "max[frame, due - most]", frame, due, most);
    sb_graph_while(g, GRAPH_EVAL(g, "frame < due", frame, due));
    GRAPH_SET(g, frame, "frame + 1", frame);
    run_frame(m, sensors);
    sb_graph_end(g);
}

const char *sb_graph_run_bricks(const graph_scope *scope, const void *untyped) {
    const sb_bricks *data = untyped;
    if (data->scenes.count)
        return "several scenes";
    graph_bricks machine = {.scope = scope, .g = scope->p->g, .data = data}, *m = &machine;
    m->objects = SB_NEW(m->g->arena, graph_brick_object, data->objects.count);
    m->properties = GRAPH_BRICK_VARIABLES(m, graph_value, data->properties.count);
    m->sensors = GRAPH_BRICK_VARIABLES(m, graph_value, data->sensors.count);
    m->actuators = GRAPH_BRICK_VARIABLES(m, graph_brick_actuator, data->actuators.count);
    m->mail = GRAPH_BRICK_VARIABLES(m, graph_mailbox, data->mailbox_count);
    for (uint32_t i = 0; i < data->objects.count; i++)
        begin_object(m, i);
    for (uint32_t i = 0; i < data->properties.count; i++)
        sb_graph_start_at(m->g, m->properties[i], data->properties.at[i].initial.number);

    SB_EACH (const sb_brick_message_input, post, data->message_inputs) {
        graph_value up = sb_graph_signal(scope, post->signal), posted = VARIABLE(0);
        sb_graph_if(m->g, GRAPH_EVAL(m->g, "up & !posted", up, posted));
        sb_graph_brick_send(m, post->mailboxes);
        sb_graph_end(m->g);
        sb_graph_assign(m->g, posted, up);
    }
    sb_graph_brick_release(m);
    run_frames(m);
    for (uint32_t i = 0; i < data->objects.count; i++) {
        publish(m, data->objects.at[i].shown_signal, GRAPH_EVAL(m->g, "!hidden", m->objects[i].hidden));
        publish(m, data->objects.at[i].states_signal, states_among(m, i, UINT32_MAX));
    }
    for (uint32_t i = 0; i < data->properties.count; i++)
        publish(m, data->properties.at[i].signal, m->properties[i]);
    return m->lack;
}
