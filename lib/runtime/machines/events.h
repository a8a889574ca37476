// The events machine: a queue of delayed events that write variables, start parts moving, and queue each other.
//
// A step advances the movers that have a `done` event, fires triggers, runs the events that are due, and advances the
// other movers. An event runs in the first step strictly after it falls due, and is never in the queue twice. So each
// runs at most once in a step, and a step costs at most one pass over the data, however the events are linked.
#pragma once

#include "runtime/machine.h"

typedef enum sb_event_action_kind {
    SB_EVENT_QUEUE, // the event `target`
    SB_EVENT_SET,   // the variable `target` to `value`
    SB_EVENT_MOVE,  // the mover `target` to `goal`, from wherever it is. A `speed` of 0 stops it
} sb_event_action_kind;

typedef struct sb_event_action {
    sb_event_action_kind kind;
    uint32_t target;
    bool otherwise; // the else branch: it is taken when the event's condition fails
    sb_formula value;
    sb_vec3 goal;
    double speed; // per second
} sb_event_action;

typedef struct sb_timed_event {
    const char *name; // optional; a named event is reported to the host as it runs
    double delay_s, random_delay_s;
    bool immediate;       // it runs as it is queued, so that no call is lost; see sb_event_can_be_immediate()
    sb_formula condition; // optional; tested as it runs
    SB_ARRAY(sb_event_action) actions;
} sb_timed_event;

#define SB_EVENT_SNAP_M 0.01 // a mover that is nearer than this to its goal has arrived

// Three variables that travel to a goal: together along a straight line, or as angles in degrees, each at the full
// speed. At a positive speed angles wrap at a whole turn, so that a goal beyond it is never reached.
typedef struct sb_event_mover {
    uint32_t variables[3];
    bool angles;
    uint32_t done; // the event to queue on arrival, or SB_NONE
} sb_event_mover;

// Queues an event when `when` rises from 0, as it may in the first step; or, with a period, each time that it has held
// for that long.
typedef struct sb_event_trigger {
    sb_formula when;
    uint32_t event;
    double period_s;
} sb_event_trigger;

typedef struct sb_events_data {
    SB_ARRAY(sb_timed_event) events;
    SB_ARRAY(sb_event_mover) movers;
    SB_ARRAY(sb_event_trigger) triggers;
} sb_events_data;

extern const sb_machine_type sb_events_machine;

// Only an event that sets a few variables and does nothing else may run any number of times in a step.
bool sb_event_can_be_immediate(const sb_timed_event *event);
