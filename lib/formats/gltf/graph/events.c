// The events machine, said in a graph. runtime/machines/events.h gives its rules. A graph has no arrays, so the queue
// is a time for each event, which is searched only in a tick in which one is due.
#include "formats/gltf/graph/program.h"

#include "runtime/machines/events.h"

#define NEVER_S 1e30

typedef struct queue_entry {
    graph_value due, order;
} queue_entry;

typedef struct motion {
    graph_value goal[3], speed;
} motion;

typedef struct machine {
    const graph_scope *scope;
    gltf_graph *g;
    const sb_events_data *data;
    queue_entry *entries;
    motion *motions;
    graph_value now, never, soonest, next_order;
} machine;

// ---- Events

static void run(const machine *m, uint32_t index);

static void enqueue(const machine *m, uint32_t index) {
    gltf_graph *g = m->g;
    const sb_timed_event *event = &m->data->events.at[index];
    if (event->immediate) {
        run(m, index);
        return;
    }
    const queue_entry *entry = &m->entries[index];
    graph_value delay = sb_graph_number(g, event->delay_s), spread = sb_graph_number(g, event->random_delay_s);
    graph_value share = GRAPH_APPLY(g, GRAPH_RANDOM, 0);
    sb_graph_if(g, GRAPH_EVAL(g, "due == never", entry->due, m->never));
    GRAPH_SET(g, entry->due, "now + delay + spread*share", m->now, delay, spread, share);
    GRAPH_SET(g, m->soonest, "min[soonest, due]", m->soonest, entry->due);
    sb_graph_assign(g, entry->order, m->next_order);
    GRAPH_SET(g, m->next_order, "next_order + 1", m->next_order);
    sb_graph_end(g);
}

static void act(const machine *m, const sb_event_action *action) {
    if (action->kind == SB_EVENT_QUEUE) {
        enqueue(m, action->target);
    } else if (action->kind == SB_EVENT_SET) {
        graph_value variable = sb_graph_signal(m->scope, action->target);
        sb_graph_assign(m->g, variable, sb_graph_formula(m->scope, &action->value));
    } else {
        const double goal[] = {action->goal.x, action->goal.y, action->goal.z};
        for (size_t axis = 0; axis < 3; axis++)
            sb_graph_assign(m->g, m->motions[action->target].goal[axis], sb_graph_number(m->g, goal[axis]));
        sb_graph_assign(m->g, m->motions[action->target].speed, sb_graph_number(m->g, action->speed));
    }
}

static void run(const machine *m, uint32_t index) {
    const sb_timed_event *event = &m->data->events.at[index];
    if (event->condition.count)
        sb_graph_if(m->g, sb_graph_formula(m->scope, &event->condition));
    SB_EACH (const sb_event_action, action, event->actions)
        if (!action->otherwise)
            act(m, action);
    if (!event->condition.count)
        return;
    sb_graph_else(m->g);
    SB_EACH (const sb_event_action, action, event->actions)
        if (action->otherwise)
            act(m, action);
    sb_graph_end(m->g);
}

// Each round finds the head of the queue, and runs it if it is due.
static void run_due_events(const machine *m) {
    gltf_graph *g = m->g;
    graph_value head = sb_graph_variable(g, 0), is_due = GRAPH_EVAL(g, "soonest < now", m->soonest, m->now);
    sb_graph_while(g, is_due);
    sb_graph_assign(g, m->soonest, m->never);
    for (const queue_entry *entry = m->entries; entry < m->entries + m->data->events.count; entry++) {
        sb_graph_if(g, GRAPH_EVAL(g, "due < soonest | due == soonest & order < head", entry->due, entry->order,
                                  m->soonest, head));
        sb_graph_assign(g, m->soonest, entry->due);
        sb_graph_assign(g, head, entry->order);
        sb_graph_end(g);
    }
    sb_graph_if(g, is_due);
    for (uint32_t i = 0; i < m->data->events.count; i++) {
        sb_graph_if(g, GRAPH_EVAL(g, "order == head", m->entries[i].order, head));
        sb_graph_assign(g, m->entries[i].due, m->never);
        run(m, i);
        sb_graph_end(g);
    }
    sb_graph_end(g);
    sb_graph_end(g);
}

static void fire_trigger(const machine *m, const sb_event_trigger *trigger) {
    gltf_graph *g = m->g;
    graph_value held = sb_graph_variable(g, 0), period = sb_graph_number(g, trigger->period_s);
    graph_value holds = sb_graph_formula(m->scope, &trigger->when);
    sb_graph_if(g, GRAPH_EVAL(g, "holds & if[period > 0, held > period, !held]", holds, period, held));
    enqueue(m, trigger->event);
    GRAPH_SET(g, held, "!(period > 0)", period);
    sb_graph_else(g);
    GRAPH_SET(g, held, "if[period > 0, held + if[holds, dt, 0], holds != 0]", period, held, holds, m->scope->dt);
    sb_graph_end(g);
}

// ---- Movers

static void turn(const machine *m, const graph_value *angles, const motion *to, graph_value stride,
                 graph_value arrived) {
    gltf_graph *g = m->g;
    sb_graph_assign(g, arrived, sb_graph_number(g, 1));
    for (size_t axis = 0; axis < 3; axis++) {
        graph_value angle = angles[axis], goal = to->goal[axis];
        graph_value arrives = GRAPH_EVAL(g, "stride >= abs[goal - angle]", stride, goal, angle);
        graph_value next =
            GRAPH_EVAL(g, "if[arrives, goal, angle + stride*sign[goal - angle]]", arrives, goal, angle, stride);
        graph_value wrapped = GRAPH_APPLY(g, GRAPH_REM, next, sb_graph_number(g, 360));
        GRAPH_SET(g, arrived, "arrived & arrives", arrived, arrives);
        GRAPH_SET(g, angle, "if[speed > 0, wrapped, next]", to->speed, wrapped, next);
    }
}

static void slide(const machine *m, const graph_value *place, const motion *to, graph_value stride,
                  graph_value arrived) {
    gltf_graph *g = m->g;
    graph_value left = sb_graph_variable(g, 0), snap = sb_graph_number(g, SB_EVENT_SNAP_M);
    graph_value goal = GRAPH_APPLY(g, GRAPH_COMBINE3, to->goal[0], to->goal[1], to->goal[2]);
    graph_value way = GRAPH_APPLY(g, GRAPH_SUB, goal, GRAPH_APPLY(g, GRAPH_COMBINE3, place[0], place[1], place[2]));
    sb_graph_assign(g, left, GRAPH_APPLY(g, GRAPH_LENGTH, way));
    GRAPH_SET(g, arrived, "left < snap", left, snap);
    for (size_t axis = 0; axis < 3; axis++) {
        graph_value x = place[axis], end = to->goal[axis];
        GRAPH_SET(g, x, "if[!arrived & stride < left, x + (end - x)*(stride/left), end]", arrived, stride, left, x,
                  end);
    }
}

static void advance_movers(const machine *m, bool with_done) {
    gltf_graph *g = m->g;
    SB_EACH (const sb_event_mover, mover, m->data->movers) {
        if ((mover->done != SB_NONE) != with_done)
            continue;
        const motion *to = &m->motions[mover - m->data->movers.at];
        graph_value variables[3], arrived = sb_graph_variable(g, 0);
        for (size_t axis = 0; axis < 3; axis++)
            variables[axis] = sb_graph_signal(m->scope, mover->variables[axis]);
        sb_graph_if(g, to->speed);
        (mover->angles ? turn : slide)(m, variables, to, GRAPH_EVAL(g, "abs[speed*dt]", to->speed, m->scope->dt),
                                       arrived);
        sb_graph_if(g, arrived);
        sb_graph_assign(g, to->speed, sb_graph_number(g, 0));
        if (with_done)
            enqueue(m, mover->done);
        sb_graph_end(g);
        sb_graph_end(g);
    }
}

const char *sb_graph_run_events(const graph_scope *scope, const void *untyped) {
    gltf_graph *g = scope->p->g;
    const sb_events_data *data = untyped;
    machine m = {.scope = scope,
                 .g = g,
                 .data = data,
                 .entries = SB_NEW(g->arena, queue_entry, data->events.count),
                 .motions = SB_NEW(g->arena, motion, data->movers.count),
                 .now = scope->p->elapsed};
    m.never = sb_graph_number(g, NEVER_S);
    m.soonest = sb_graph_variable(g, NEVER_S);
    m.next_order = sb_graph_variable(g, 0);
    for (queue_entry *entry = m.entries; entry < m.entries + data->events.count; entry++) {
        entry->due = sb_graph_variable(g, NEVER_S);
        entry->order = sb_graph_variable(g, -1);
    }
    for (motion *to = m.motions; to < m.motions + data->movers.count; to++) {
        for (size_t axis = 0; axis < 3; axis++)
            to->goal[axis] = sb_graph_variable(g, 0);
        to->speed = sb_graph_variable(g, 0);
    }

    advance_movers(&m, true);
    SB_EACH (const sb_event_trigger, trigger, data->triggers)
        fire_trigger(&m, trigger);
    run_due_events(&m);
    advance_movers(&m, false);
    return NULL;
}
