// The actuators that a graph can say, but for those that move their object.
#include "formats/gltf/graph/bricks.h"

#define NUMBER(number) sb_graph_number(m->g, number)

void sb_graph_brick_send(const graph_bricks *m, const uint32_t mailboxes[2]) {
    for (size_t i = 0; i < 2; i++)
        sb_graph_assign(m->g, m->mail[mailboxes[i]].arriving, NUMBER(1));
}

// ---- States and properties

static void change_states(const graph_bricks *m, const sb_brick_actuator *actuator) {
    static const char *const changes[] = {[SB_BRICK_STATE_SET] = "named",
                                          [SB_BRICK_STATE_ADD] = "state | named",
                                          [SB_BRICK_STATE_REMOVE] = "state & !named",
                                          [SB_BRICK_STATE_TOGGLE] = "state ^ named"};
    for (uint32_t bit = 0; bit < GRAPH_BRICK_STATES; bit++) {
        graph_value state = m->objects[actuator->owner].states[bit], named = NUMBER(actuator->mask >> bit & 1);
        if (state)
            GRAPH_SET(m->g, state, changes[actuator->mode < SB_COUNT(changes) ? actuator->mode : 0], state, named);
    }
}

static void change_property(graph_bricks *m, const sb_brick_actuator *actuator, graph_value positive) {
    graph_brick_value property = sb_graph_brick_property(m, actuator->property);
    graph_brick_value given = sb_graph_brick_expression(m, &actuator->expression);
    graph_value old = property.number, number = given.number;
    if (actuator->mode == SB_BRICK_ASSIGN_LEVEL)
        number = positive;
    else if (actuator->mode == SB_BRICK_ASSIGN_TOGGLE)
        number = GRAPH_EVAL(m->g, "!old", old);
    else if (!actuator->expression.count)
        return;
    else if (actuator->mode == SB_BRICK_ASSIGN_ADD)
        number = GRAPH_EVAL(m->g, "old + number", old, number);
    bool adds_truths = property.type == SB_BRICK_VALUE_BOOL || given.type == SB_BRICK_VALUE_BOOL;
    if (actuator->mode == SB_BRICK_ASSIGN_COPY ? given.type != property.type
                                               : actuator->mode == SB_BRICK_ASSIGN_ADD && adds_truths)
        m->lack = "a property whose values differ in type";
    sb_graph_assign(m->g, old, sb_graph_brick_cast(m->g, property.type, number));
}

// ---- Variables

static graph_value initial_of(const graph_bricks *m, const sb_brick_actuator *actuator) {
    return NUMBER(m->scope->placed.asset->signals.at[actuator->signal].initial);
}

static void set_variable(graph_bricks *m, const sb_brick_actuator *actuator, const graph_brick_actuator *live) {
    gltf_graph *g = m->g;
    graph_value signal = sb_graph_signal(m->scope, actuator->signal), initial = initial_of(m, actuator);
    graph_value number = sb_graph_brick_expression(m, &actuator->expression).number;
    sb_graph_if(g, live->positive);
    GRAPH_SET(g, signal, actuator->mode == SB_BRICK_SET_TOGGLE ? "if[signal == number, 0, number]" : "number", signal,
              number);
    sb_graph_assign(g, live->held, signal);
    sb_graph_assign(g, live->fresh, NUMBER(1));
    sb_graph_assign(g, live->releasing, NUMBER(actuator->mode == SB_BRICK_SET_PULSE));
    sb_graph_else(g);
    if (actuator->mode == SB_BRICK_SET_HOLD) {
        GRAPH_SET(g, live->releasing, "releasing | fresh", live->releasing, live->fresh);
        GRAPH_SET(g, signal, "if[on & !fresh, initial, signal]", live->on, live->fresh, initial, signal);
    }
    sb_graph_end(g);
    sb_graph_assign(g, live->on, actuator->mode == SB_BRICK_SET_HOLD ? live->positive : NUMBER(0));
}

static void keep_hold(const graph_bricks *m) {
    SB_EACH (const sb_brick_actuator, actuator, m->data->actuators) {
        if (actuator->kind != SB_BRICK_ACTUATOR_SET || actuator->mode != SB_BRICK_SET_HOLD)
            continue;
        const graph_brick_actuator *live = &m->actuators[actuator - m->data->actuators.at];
        graph_value signal = sb_graph_signal(m->scope, actuator->signal), initial = initial_of(m, actuator);
        GRAPH_SET(m->g, signal, "if[on & signal == initial, held, signal]", live->on, signal, initial, live->held);
    }
}

void sb_graph_brick_release(const graph_bricks *m) {
    SB_EACH (const sb_brick_actuator, actuator, m->data->actuators) {
        if (actuator->kind != SB_BRICK_ACTUATOR_SET)
            continue;
        const graph_brick_actuator *live = &m->actuators[actuator - m->data->actuators.at];
        graph_value signal = sb_graph_signal(m->scope, actuator->signal), initial = initial_of(m, actuator);
        GRAPH_SET(m->g, signal, "if[releasing, initial, signal]", live->releasing, initial, signal);
        sb_graph_assign(m->g, live->releasing, NUMBER(0));
        sb_graph_assign(m->g, live->fresh, NUMBER(0));
    }
    keep_hold(m);
}

// ---- Objects

static void set_visibility(const graph_bricks *m, const sb_brick_actuator *actuator) {
    uint32_t end = actuator->flags & SB_BRICK_FLAG_RECURSIVE ? m->data->objects.count : actuator->owner + 1;
    for (uint32_t i = actuator->owner; i < end; i++)
        if (sb_graph_brick_is_below(m->data, i, actuator->owner))
            sb_graph_assign(m->g, m->objects[i].hidden, NUMBER((actuator->flags & SB_BRICK_FLAG_HIDE) != 0));
}

// ---- A frame

static void act_once(graph_bricks *m, const sb_brick_actuator *actuator, graph_value positive) {
    uint32_t look = m->data->objects.at[actuator->owner].look_signal;
    switch (actuator->kind) {
    case SB_BRICK_ACTUATOR_EVENT:
    case SB_BRICK_ACTUATOR_SOUND:
    case SB_BRICK_ACTUATOR_STATE: break;
    case SB_BRICK_ACTUATOR_PROPERTY: change_property(m, actuator, positive); break;
    case SB_BRICK_ACTUATOR_MESSAGE: sb_graph_brick_send(m, actuator->mailboxes); break;
    case SB_BRICK_ACTUATOR_VISIBILITY: set_visibility(m, actuator); break;
    case SB_BRICK_ACTUATOR_LOOK:
        if (look != SB_NONE)
            sb_graph_assign(m->g, sb_graph_signal(m->scope, look), NUMBER(actuator->look));
        break;
    default: m->lack = "one of its kinds of actuator";
    }
}

// It acts on a pulse, and at every frame while it is on.
static void run_lasting(graph_bricks *m, const sb_brick_actuator *actuator, const graph_brick_actuator *live) {
    gltf_graph *g = m->g;
    sb_graph_if(g, GRAPH_EVAL(g, "positive | negative | on", live->positive, live->negative, live->on));
    GRAPH_SET(g, live->positive, "positive | !negative", live->positive, live->negative);
    if (actuator->kind == SB_BRICK_ACTUATOR_SET) {
        set_variable(m, actuator, live);
    } else {
        sb_graph_assign(g, live->on, live->positive);
        sb_graph_if(g, live->on);
        sb_graph_brick_move(m, actuator);
        sb_graph_end(g);
    }
    sb_graph_end(g);
}

// One that is on and has lost its controllers gets a negative pulse in the next frame.
static void run_actuator(graph_bricks *m, const sb_brick_actuator *actuator, const graph_brick_actuator *live) {
    gltf_graph *g = m->g;
    if (actuator->kind == SB_BRICK_ACTUATOR_MOTION || actuator->kind == SB_BRICK_ACTUATOR_SET) {
        run_lasting(m, actuator, live);
    } else if (actuator->kind == SB_BRICK_ACTUATOR_ACTION) {
        sb_graph_brick_play(m, actuator, live);
    } else {
        graph_value follows =
            NUMBER(actuator->kind == SB_BRICK_ACTUATOR_PROPERTY && actuator->mode == SB_BRICK_ASSIGN_LEVEL);
        sb_graph_if(g, GRAPH_EVAL(g, "positive | negative & follows", live->positive, live->negative, follows));
        act_once(m, actuator, live->positive);
        sb_graph_end(g);
    }
    sb_graph_assign(g, live->positive, NUMBER(0));
    GRAPH_SET(g, live->negative, "on & !linked", live->on, live->linked);
}

void sb_graph_brick_act(graph_bricks *m) {
    for (uint32_t i = 0; i < m->data->actuators.count; i++) {
        if (m->data->actuators.at[i].kind != SB_BRICK_ACTUATOR_STATE)
            continue;
        sb_graph_if(m->g, m->actuators[i].positive);
        change_states(m, &m->data->actuators.at[i]);
        sb_graph_end(m->g);
    }
    for (uint32_t i = 0; i < m->data->actuators.count; i++)
        run_actuator(m, &m->data->actuators.at[i], &m->actuators[i]);
    keep_hold(m);
}
