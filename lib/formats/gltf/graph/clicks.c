// Clicks, through KHR_node_selectability. A viewer says only that a mesh was selected, so a press lasts a set time.
#include "formats/gltf/graph/program.h"

#include "play/clicks.h"
#include "play/inspect.h"
#include "scene/clicks.h"

#define PRESS_S 0.25

// ---- Finding them

static void add_action(graph_program *p, const char *input, const sb_formula *value, bool momentary) {
    uint32_t slot = sb_graph_host_slot(p, input);
    if (slot != SB_NONE)
        SB_PUSH(p->arena, &SB_LAST(p->clicks).actions, (graph_click_action){slot, value, momentary});
}

static void add_click(graph_program *p, const sb_placed_node *at, const sb_click *click) {
    if (sb_click_has_area(click)) {
        sb_lose(p->w->exporter->diags, SB_DIAG_DROPPED, sb_in_file(p->w->exporter->path), at->node->name, "touch area",
                "a viewer selects only what it draws, so the touch area '%s' is left out of the graph", at->node->name);
        return;
    }
    SB_PUSH(p->arena, &p->clicks, (graph_click){.node = at->id});
    SB_EACH (const sb_click_action, action, click->actions)
        if (at->owner.asset->signals.at[action->input].kind == SB_SIGNAL_INPUT)
            add_action(p, sb_click_input(p->arena, p->model, at->owner.id, action->input), &action->value,
                       action->momentary);
}

// To logic bricks, a click is the pointer being over a node while the left button is down.
static void add_hover(graph_program *p, const sb_input *input) {
    const char *target = sb_hover_target(p->model, input);
    uint32_t node = target ? sb_model_find_node(p->model, target) : SB_NONE;
    if (node == SB_NONE)
        return;
    SB_PUSH(p->arena, &p->clicks, (graph_click){.node = node, .bubbles = true});
    add_action(p, input->name, NULL, true);
    add_action(p, "mouse.left", NULL, true);
}

static void let_go_in_time(graph_program *p, graph_host_input *input) {
    graph_value now = p->elapsed;
    input->release_s = sb_graph_variable(p->g, NAN);
    sb_graph_if(p->g, GRAPH_EVAL(p->g, "now > release_s", now, input->release_s));
    sb_graph_assign(p->g, input->sent, sb_graph_number(p->g, 0));
    sb_graph_assign(p->g, input->release_s, sb_graph_number(p->g, NAN));
    sb_graph_end(p->g);
}

void sb_graph_prepare_clicks(graph_program *p) {
    for (sb_placed_node at = {0}; sb_model_next_node(p->model, &at);)
        SB_EACH (const sb_click, click, at.node->clicks)
            add_click(p, &at, click);
    SB_EACH (const sb_input, input, *sb_model_inputs(p->model))
        add_hover(p, input);
    SB_EACH (const graph_click, click, p->clicks)
        SB_EACH (const graph_click_action, action, click->actions)
            if (action->momentary && !p->host[action->slot].release_s)
                let_go_in_time(p, &p->host[action->slot]);
}

// ---- Handling them

// All values are worked out before any input is set.
static void handle(graph_program *p, const graph_click *click) {
    gltf_graph *g = p->g;
    sb_placed_asset owner = sb_model_placed_node(p->model, click->node).owner;
    graph_scope scope = sb_graph_scope(p, &owner);
    graph_value event = sb_graph_on(g, GRAPH_ON_SELECT, p->w->chains[click->node].head);
    graph_value *values = SB_NEW(p->arena, graph_value, click->actions.count), now = p->elapsed;
    for (uint32_t i = 0; i < click->actions.count; i++) {
        const sb_formula *formula = click->actions.at[i].value;
        values[i] = formula ? sb_graph_variable(g, 0) : sb_graph_number(g, 1);
        if (formula)
            sb_graph_assign(g, values[i], sb_graph_formula(&scope, formula));
    }
    graph_value press = sb_graph_number(g, PRESS_S), zero = sb_graph_number(g, 0);
    SB_EACH (const graph_click_action, action, click->actions) {
        sb_graph_assign(g, p->host[action->slot].sent, values[action - click->actions.at]);
        if (action->momentary)
            GRAPH_SET(g, p->host[action->slot].release_s, "now + press", now, press);
    }
    sb_graph_assign(g, p->showing, zero);
    graph_value reference = sb_graph_socket(g, event, "event", GRAPH_REF);
    if (!click->bubbles)
        sb_graph_statement(g,
                           (graph_term){.op = GRAPH_STOP_BUBBLING, .operands = {reference, sb_graph_as_bool(g, zero)}});
    sb_graph_end(g);
}

void sb_graph_handle_clicks(graph_program *p) {
    SB_EACH (const graph_click, click, p->clicks)
        handle(p, click);
}
