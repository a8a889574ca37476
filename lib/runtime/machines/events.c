#include "runtime/machines/events.h"

#include "base/hash.h"

enum { MOST_IMMEDIATE_OPS = 256 };

// ---- Data

static const sb_schema action_schema = SB_SCHEMA(
    sb_event_action, SB_FIELD("kind", sb_event_action, kind, U32), SB_FIELD("target", sb_event_action, target, U32),
    SB_FIELD("otherwise", sb_event_action, otherwise, BOOL), SB_RECORDS("value", sb_event_action, value, sb_op_schema),
    SB_FIELD("goal", sb_event_action, goal, F64), SB_FIELD("speed", sb_event_action, speed, F64));
static const sb_schema event_schema = SB_SCHEMA(sb_timed_event, SB_FIELD("name", sb_timed_event, name, TEXT),
                                                SB_FIELD("delay_s", sb_timed_event, delay_s, F64),
                                                SB_FIELD("random_delay_s", sb_timed_event, random_delay_s, F64),
                                                SB_FIELD("immediate", sb_timed_event, immediate, BOOL),
                                                SB_RECORDS("condition", sb_timed_event, condition, sb_op_schema),
                                                SB_RECORDS("actions", sb_timed_event, actions, action_schema));
static const sb_schema mover_schema =
    SB_SCHEMA(sb_event_mover, SB_FIELD("variables", sb_event_mover, variables, U32),
              SB_FIELD("angles", sb_event_mover, angles, BOOL), SB_FIELD("done", sb_event_mover, done, INDEX));
static const sb_schema trigger_schema =
    SB_SCHEMA(sb_event_trigger, SB_RECORDS("when", sb_event_trigger, when, sb_op_schema),
              SB_FIELD("event", sb_event_trigger, event, U32), SB_FIELD("period_s", sb_event_trigger, period_s, F64));
static const sb_schema data_schema =
    SB_SCHEMA(sb_events_data, SB_RECORDS("events", sb_events_data, events, event_schema),
              SB_RECORDS("movers", sb_events_data, movers, mover_schema),
              SB_RECORDS("triggers", sb_events_data, triggers, trigger_schema));

bool sb_event_can_be_immediate(const sb_timed_event *event) {
    size_t ops = event->condition.count;
    SB_EACH (const sb_event_action, action, event->actions)
        ops += action->kind == SB_EVENT_SET ? action->value.count : MOST_IMMEDIATE_OPS;
    return ops < MOST_IMMEDIATE_OPS;
}

static bool action_is_valid(const sb_event_action *action, const sb_events_data *data, const sb_asset *asset) {
    switch (action->kind) {
    case SB_EVENT_QUEUE: return action->target < data->events.count;
    case SB_EVENT_SET: return sb_is_variable(asset, action->target) && sb_formula_is_valid(&action->value, asset);
    case SB_EVENT_MOVE: return action->target < data->movers.count;
    }
    return false;
}

static const char *prepare(sb_arena *arena, void *untyped, const sb_asset *asset) {
    (void)arena;
    const sb_events_data *data = untyped;
    SB_EACH (const sb_timed_event, event, data->events) {
        if (event->delay_s < 0 || event->random_delay_s < 0 || (event->immediate && !sb_event_can_be_immediate(event)))
            return "an event could run without end";
        if (event->condition.count && !sb_formula_is_valid(&event->condition, asset))
            return "an event has a bad condition";
        SB_EACH (const sb_event_action, action, event->actions)
            if (!action_is_valid(action, data, asset))
                return "an event has a bad action";
    }
    SB_EACH (const sb_event_mover, mover, data->movers)
        for (int axis = 0; axis < 3; axis++)
            if (!sb_is_variable(asset, mover->variables[axis]) ||
                (mover->done != SB_NONE && mover->done >= data->events.count))
                return "a mover has a bad variable or event";
    SB_EACH (const sb_event_trigger, trigger, data->triggers)
        if (trigger->event >= data->events.count || !sb_formula_is_valid(&trigger->when, asset))
            return "a trigger has a bad formula or event";
    return NULL;
}

// ---- State

typedef struct entry {
    double due_s;
    uint64_t order; // breaks ties in the queue
    uint32_t event;
} entry;

typedef struct motion {
    sb_vec3 goal;
    double speed; // 0 at rest
} motion;

// The arrays follow this struct in the same block.
typedef struct events_state {
    entry *queue; // a binary heap, soonest first
    uint32_t queue_size;
    uint64_t next_order;
    motion *motions;
    double *held; // for each trigger: whether it held at the last step or, with a period, for how long it has
    bool *queued;
} events_state;

static size_t size(const void *untyped) {
    const sb_events_data *data = untyped;
    return sizeof(events_state) + data->events.count * (sizeof(entry) + sizeof(bool)) +
           data->movers.count * sizeof(motion) + data->triggers.count * sizeof(double);
}

static void init(void *memory, const void *untyped, const sb_machine_io *io) {
    (void)io;
    const sb_events_data *data = untyped;
    events_state *state = memory;
    state->queue = (entry *)(state + 1);
    state->motions = (motion *)(state->queue + data->events.count);
    state->held = (double *)(state->motions + data->movers.count);
    state->queued = (bool *)(state->held + data->triggers.count);
}

static bool is_sooner(const entry *a, const entry *b) {
    return a->due_s < b->due_s || (a->due_s == b->due_s && a->order < b->order);
}

static void push(events_state *state, entry added) {
    size_t at = state->queue_size++;
    for (; at && is_sooner(&added, &state->queue[(at - 1) / 2]); at = (at - 1) / 2)
        state->queue[at] = state->queue[(at - 1) / 2];
    state->queue[at] = added;
    state->queued[added.event] = true;
}

static uint32_t pop(events_state *state) {
    entry *queue = state->queue, last = queue[--state->queue_size];
    uint32_t event = queue[0].event;
    size_t at = 0;
    for (size_t child = 1; child < state->queue_size; at = child, child = 2 * at + 1) {
        child += child + 1 < state->queue_size && is_sooner(&queue[child + 1], &queue[child]);
        if (!is_sooner(&queue[child], &last))
            break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    state->queued[event] = false;
    return event;
}

// ---- Events

typedef struct stepper {
    events_state *state;
    const sb_events_data *data;
    const sb_machine_io *io;
} stepper;

static void run(const stepper *s, uint32_t index);

static void enqueue(const stepper *s, uint32_t index) {
    const sb_timed_event *event = &s->data->events.at[index];
    if (event->immediate) {
        run(s, index);
    } else if (!s->state->queued[index]) {
        double due_s = s->io->scope.elapsed_s + event->delay_s;
        if (event->random_delay_s > 0)
            due_s += event->random_delay_s * sb_random_unit(s->io->scope.random);
        push(s->state, (entry){.due_s = due_s, .order = s->state->next_order++, .event = index});
    }
}

static void run(const stepper *s, uint32_t index) {
    const sb_timed_event *event = &s->data->events.at[index];
    bool holds = !event->condition.count || sb_formula_eval(&event->condition, &s->io->scope) != 0;
    if (event->name)
        sb_machine_report(
            s->io, (sb_event){.kind = "event", .name = event->name, .detail = "", .value = holds, .node = SB_NONE});
    SB_EACH (const sb_event_action, action, event->actions) {
        if (action->otherwise == holds)
            continue;
        if (action->kind == SB_EVENT_QUEUE)
            enqueue(s, action->target);
        else if (action->kind == SB_EVENT_SET)
            s->io->signals[action->target] = sb_formula_eval(&action->value, &s->io->scope);
        else
            s->state->motions[action->target] = (motion){.goal = action->goal, .speed = action->speed};
    }
}

static void fire_triggers(const stepper *s) {
    for (uint32_t i = 0; i < s->data->triggers.count; i++) {
        const sb_event_trigger *trigger = &s->data->triggers.at[i];
        double *held = &s->state->held[i];
        bool holds = sb_formula_eval(&trigger->when, &s->io->scope) != 0;
        if (holds && (trigger->period_s > 0 ? *held > trigger->period_s : *held == 0)) {
            enqueue(s, trigger->event);
            *held = !(trigger->period_s > 0);
        } else if (trigger->period_s > 0) {
            *held += holds ? s->io->scope.delta_s : 0;
        } else {
            *held = holds;
        }
    }
}

// ---- Movers. `turn` and `slide` return whether the goal is reached.

static bool turn(double *angle, double goal, double stride, bool wraps) {
    bool arrives = stride >= fabs(goal - *angle);
    *angle = arrives ? goal : *angle + copysign(stride, goal - *angle);
    if (wraps)
        *angle = fmod(*angle, 360);
    return arrives;
}

// Arrival is reported one step after the goal is reached.
static bool slide(sb_vec3 *place, sb_vec3 goal, double stride) {
    double left = sb_length(sb_sub(goal, *place));
    *place = left >= SB_EVENT_SNAP_M && stride < left && isfinite(left) ? sb_lerp(*place, goal, stride / left) : goal;
    return left < SB_EVENT_SNAP_M;
}

static void advance(const stepper *s, const sb_event_mover *mover, motion *m) {
    double *x = &s->io->signals[mover->variables[0]], *y = &s->io->signals[mover->variables[1]],
           *z = &s->io->signals[mover->variables[2]];
    double stride = fabs(m->speed * s->io->scope.delta_s);
    sb_vec3 place = {*x, *y, *z};
    bool arrived;
    if (mover->angles) {
        arrived = turn(&place.x, m->goal.x, stride, m->speed > 0);
        arrived &= turn(&place.y, m->goal.y, stride, m->speed > 0);
        arrived &= turn(&place.z, m->goal.z, stride, m->speed > 0);
    } else {
        arrived = slide(&place, m->goal, stride);
    }
    *x = place.x;
    *y = place.y;
    *z = place.z;
    if (arrived)
        m->speed = 0;
    if (arrived && mover->done != SB_NONE)
        enqueue(s, mover->done);
}

static void advance_movers(const stepper *s, bool with_done) {
    for (uint32_t i = 0; i < s->data->movers.count; i++)
        if (s->state->motions[i].speed != 0 && (s->data->movers.at[i].done != SB_NONE) == with_done)
            advance(s, &s->data->movers.at[i], &s->state->motions[i]);
}

static void step(void *memory, const void *data, const sb_machine_io *io) {
    const stepper s = {.state = memory, .data = data, .io = io};
    advance_movers(&s, true);
    fire_triggers(&s);
    while (s.state->queue_size && s.state->queue[0].due_s < io->scope.elapsed_s)
        run(&s, pop(s.state));
    advance_movers(&s, false);
}

const sb_machine_type sb_events_machine = {
    .kind = "events",
    .version = 1,
    .schema = &data_schema,
    .prepare = prepare,
    .size = size,
    .init = init,
    .step = step,
};
