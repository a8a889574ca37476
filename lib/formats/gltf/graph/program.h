// A model's behaviour as a KHR_interactivity graph. A tick of the viewer is a step of the runtime:
//
//     host       the inputs that events and clicks have set, or the show         host.c, clicks.c
//     inputs     for each placed asset, parents first                            signals.c
//     machines   those that a graph can say                                      events.c, driving.c, bricks.c
//     drivers    with their timers, dampers and states                           drivers.c
//     poses      the properties of nodes and materials whose values have changed poses.c
//
// What any other machine writes is unknown, and the parts that depend on it replay the first clip.
#pragma once

#include "formats/gltf/graph/graph.h"
#include "formats/gltf/writer.h"

typedef struct graph_timer {
    graph_value due, dt;
} graph_timer;

// An input that the host can set. Each value is NaN while it is not set.
typedef struct graph_host_input {
    graph_value sent;      // by an event or a click
    graph_value given;     // that, or the show's
    graph_value release_s; // when a momentary click lets go of it
} graph_host_input;

typedef struct graph_click_action {
    uint32_t slot;
    const sb_formula *value; // NULL for 1
    bool momentary;
} graph_click_action;

typedef struct graph_click {
    uint32_t node; // its id
    bool bubbles;  // the nodes above take the click too
    SB_ARRAY(graph_click_action) actions;
} graph_click;

typedef struct graph_program {
    gltf_writer *w;
    gltf_graph *g;
    sb_arena *arena;
    const sb_model *model;

    graph_value elapsed, dt, steps; // as in sb_scope
    graph_value settling;           // the dampers jump to their inputs
    graph_value showing;            // no input has arrived yet
    graph_value camera, has_camera;

    graph_host_input *host; // by slot
    graph_value *signals;   // by slot; 0 until it is fed or read
    graph_value *shown;     // by driver id
    graph_value *states;    // by group id
    bool *moves;            // by node id: its world transform can change
    sb_map timer_indices;   // by refresh time
    SB_ARRAY(graph_timer) timers;
    SB_ARRAY(graph_click) clicks;
} graph_program;

// What the leaves of a formula read, as in sb_scope.
typedef struct graph_scope {
    graph_program *p;
    sb_placed_asset placed;
    graph_value last, dt, state, updates;
} graph_scope;

// ---- host.c and clicks.c

// Makes an input one that the host can set, and returns its slot; SB_NONE if no asset declares it.
uint32_t sb_graph_host_slot(graph_program *p, const char *name);
// Within the tick, before any signal is fed.
void sb_graph_take_inputs(graph_program *p);
void sb_graph_prepare_clicks(graph_program *p);
// After the tick.
void sb_graph_listen(graph_program *p);
void sb_graph_handle_clicks(graph_program *p);

// ---- signals.c

graph_scope sb_graph_scope(graph_program *p, const sb_placed_asset *placed);
graph_value sb_graph_formula(const graph_scope *scope, const sb_formula *formula);
// One of the asset's signals. That of a variable can be assigned.
graph_value sb_graph_signal(const graph_scope *scope, uint32_t signal);
// Whether the host or a binding gives a signal its value.
graph_value sb_graph_is_set(const graph_scope *scope, uint32_t signal);
void sb_graph_feed_inputs(const graph_scope *scope);

// ---- The machines. Each takes its unpacked data. It returns NULL, or something in it that a graph cannot say.

const char *sb_graph_run_events(const graph_scope *scope, const void *untyped);
const char *sb_graph_run_driving(const graph_scope *scope, const void *untyped);
const char *sb_graph_run_bricks(const graph_scope *scope, const void *untyped);

// ---- drivers.c

void sb_graph_run_drivers(const graph_scope *scope);

// ---- poses.c

// From the origin of one of the model's nodes, or of the model with SB_NONE, to the camera.
graph_value sb_graph_to_camera(const graph_program *p, uint32_t node);
// Returns, for each track, whether it is unknown and so was left out.
const bool *sb_graph_put_poses(graph_program *p);
