// The bricks machine, said in a graph: logic over numbers and truths, and the actuators that need no geometry. Its
// rules are those of runtime/machines/bricks, but that the actuators of a frame run in the order of their objects.
#pragma once

#include "formats/gltf/graph/program.h"
#include "runtime/machines/bricks/bricks.h"

enum { GRAPH_BRICK_STATES = 32 };

typedef struct graph_brick_object {
    graph_value states[GRAPH_BRICK_STATES]; // each is 1 while the object is in that state
    graph_value hidden;
} graph_brick_object;

typedef struct graph_brick_actuator {
    graph_value positive, negative; // the pulses of this frame
    graph_value linked;             // one of its controllers is active
    graph_value on;                 // it moves its object, or holds its variable
    graph_value held, fresh, releasing;
} graph_brick_actuator;

typedef struct graph_mailbox {
    graph_value arriving, here;
} graph_mailbox;

typedef struct graph_bricks {
    const graph_scope *scope;
    gltf_graph *g;
    const sb_bricks *data;
    const char *lack; // something that the graph cannot say, or NULL

    graph_value frame; // the number of the one that runs, from 1
    graph_brick_object *objects;
    graph_value *properties, *sensors; // the second has each sensor's state
    graph_brick_actuator *actuators;
    graph_mailbox *mail;
} graph_bricks;

// ---- bricks_values.c

// Structs of values, each of which is a new variable that starts at 0.
#define GRAPH_BRICK_VARIABLES(m, type, count) ((type *)sb_graph_brick_variables(m, count, sizeof(type)))
void *sb_graph_brick_variables(const graph_bricks *m, size_t count, size_t size);

typedef struct graph_brick_value {
    sb_brick_value_type type;
    graph_value number;
} graph_brick_value;

graph_brick_value sb_graph_brick_property(graph_bricks *m, uint32_t property);
graph_brick_value sb_graph_brick_expression(graph_bricks *m, const sb_brick_expression *expression);
// The number as a property of this type holds it.
graph_value sb_graph_brick_cast(gltf_graph *g, sb_brick_value_type type, graph_value number);

// ---- bricks_actuators.c

void sb_graph_brick_send(const graph_bricks *m, const uint32_t mailboxes[2]);
// Once in a tick, before its frames.
void sb_graph_brick_release(const graph_bricks *m);
void sb_graph_brick_act(graph_bricks *m);

// ---- bricks_poses.c

bool sb_graph_brick_is_below(const sb_bricks *data, uint32_t object, uint32_t ancestor);
void sb_graph_brick_move(graph_bricks *m, const sb_brick_actuator *actuator);
void sb_graph_brick_play(graph_bricks *m, const sb_brick_actuator *actuator, const graph_brick_actuator *live);
