// Writes the part of a graph that has an effect on the picture.
#include "formats/gltf/graph/graph.h"

#include <stdio.h>

typedef struct printer {
    const gltf_graph *g;
    sb_json *json;
    bool *needed;
    uint32_t *numbers;   // of each node in the output; SB_NONE if it is not written
    uint32_t *variables; // likewise, among the variables
    uint32_t declarations[GRAPH_OP_COUNT];
} printer;

static const graph_node *node_at(const printer *p, graph_value node) {
    return &p->g->nodes.at[node];
}

// ---- What is needed

// A node needs its operands and the statements around it, and a variable needs its assignments.
static void mark_needed(printer *p, sb_arena *arena) {
    sb_indices pending = {0};
    for (graph_value n = 1; n < p->g->nodes.count; n++)
        if (node_at(p, n)->term.op >= GRAPH_STOP_BUBBLING)
            SB_PUSH(arena, &pending, n);
    while (pending.count) {
        graph_value n = pending.at[--pending.count];
        if (!n || p->needed[n])
            continue;
        p->needed[n] = true;
        const graph_node *node = node_at(p, n);
        memcpy(SB_EXTEND(arena, &pending, GRAPH_OPERANDS), node->term.operands, sizeof node->term.operands);
        SB_PUSH(arena, &pending, node->parent);
        SB_PUSH(arena, &pending, node->assignment);
    }
}

static graph_value next_needed(const printer *p, graph_value statement) {
    while (statement && !p->needed[statement])
        statement = node_at(p, statement)->next;
    return statement;
}

// The statement that is all of a block, or 0.
static graph_value only_statement(const printer *p, const graph_node *block) {
    graph_value first = next_needed(p, block->first);
    return next_needed(p, node_at(p, first)->next) ? 0 : first;
}

// A constant, or a vector of them, stands in the socket that reads it.
static bool is_literal(const printer *p, const graph_term *term) {
    bool literal = term->op == GRAPH_CONSTANT || (term->op >= GRAPH_COMBINE2 && term->op <= GRAPH_COMBINE4);
    for (size_t i = 0; i < GRAPH_OPERANDS; i++)
        literal &= node_at(p, term->operands[i])->term.op == GRAPH_CONSTANT;
    return literal;
}

static void number_nodes(printer *p) {
    uint32_t nodes = 0, variables = 0;
    for (graph_value n = 0; n < p->g->nodes.count; n++) {
        const graph_node *node = node_at(p, n);
        graph_op op = node->term.op;
        bool written = p->needed[n] && op != GRAPH_SOCKET && !is_literal(p, &node->term) &&
                       !(op == GRAPH_BLOCK && only_statement(p, node));
        p->numbers[n] = written ? nodes++ : SB_NONE;
        p->variables[n] = written && op == GRAPH_VARIABLE ? variables++ : SB_NONE;
        p->declarations[op] |= written;
    }
}

// ---- Nodes

// With no `value`, a float is NaN. JSON has no infinity.
static void put_literal(const printer *p, const graph_term *term) {
    sb_json_integer(p->json, "type", term->type);
    if (isnan(term->number))
        return;
    sb_json_array(p->json, "value");
    if (term->type == GRAPH_BOOL)
        sb_json_bool(p->json, NULL, term->number != 0);
    else if (term->type == GRAPH_REF)
        sb_json_string(p->json, NULL, term->text);
    else if (term->type == GRAPH_FLOAT)
        sb_json_number(p->json, NULL, sb_clamp(term->number, -DBL_MAX, DBL_MAX));
    for (size_t i = 0; i < GRAPH_OPERANDS && term->operands[i]; i++)
        sb_json_number(p->json, NULL, sb_finite_or_zero(node_at(p, term->operands[i])->term.number));
    sb_json_end_array(p->json);
}

static void put_operand(const printer *p, const char *socket, graph_value value) {
    const graph_term *term = &node_at(p, value)->term;
    sb_json_object(p->json, socket);
    if (is_literal(p, term))
        put_literal(p, term);
    else
        sb_json_integer(p->json, "node", p->numbers[term->op == GRAPH_SOCKET ? term->operands[0] : value]);
    if (term->op == GRAPH_SOCKET)
        sb_json_string(p->json, "socket", term->text);
    sb_json_end_object(p->json);
}

static void put_operands(const printer *p, const graph_term *term) {
    if (!term->operands[0])
        return;
    sb_json_object(p->json, "values");
    if (term->op == GRAPH_ASSIGN) {
        char socket[16];
        snprintf(socket, sizeof socket, "%u", p->variables[term->operands[1]]);
        put_operand(p, socket, term->operands[0]);
    }
    for (size_t i = 0; i < GRAPH_OPERANDS && sb_graph_ops[term->op].sockets[i]; i++)
        put_operand(p, sb_graph_ops[term->op].sockets[i], term->operands[i]);
    sb_json_end_object(p->json);
}

// A setting is `text`, or else `number`.
static void put_setting(const printer *p, const char *key, const char *text, uint32_t number) {
    sb_json_object(p->json, key);
    sb_json_array(p->json, "value");
    if (text)
        sb_json_string(p->json, NULL, text);
    else
        sb_json_integer(p->json, NULL, number);
    sb_json_end_array(p->json);
    sb_json_end_object(p->json);
}

static void put_configuration(const printer *p, graph_value n) {
    const graph_term *term = &node_at(p, n)->term;
    const char *key;
    uint32_t number;
    switch (term->op) {
    case GRAPH_VARIABLE: key = "variable", number = p->variables[n]; break;
    case GRAPH_ASSIGN: key = "variables", number = p->variables[term->operands[1]]; break;
    case GRAPH_RECEIVE: key = "event", number = (uint32_t)term->number; break;
    case GRAPH_ON_SELECT: key = "nodeIndex", number = (uint32_t)term->number; break;
    case GRAPH_GET: key = "type", number = term->type; break;
    case GRAPH_PUT: key = "type", number = node_at(p, term->operands[0])->term.type; break;
    default: return;
    }
    sb_json_object(p->json, "configuration");
    if (term->text)
        put_setting(p, "pointer", term->text, 0);
    put_setting(p, key, NULL, number);
    sb_json_end_object(p->json);
}

// A sequence runs its flows in the order of their names as text, so those have one length.
static const char *flow_name(const printer *p, const graph_node *node, graph_value child, char name[16]) {
    switch (node->term.op) {
    case GRAPH_BRANCH: return child == node->first ? "true" : "false";
    case GRAPH_WHILE: return "loopBody";
    case GRAPH_BLOCK: snprintf(name, 16, "%0*u", snprintf(NULL, 0, "%u", p->g->nodes.count), child); return name;
    default: return "out";
    }
}

static void put_flows(const printer *p, const graph_node *node) {
    if (!next_needed(p, node->first))
        return;
    sb_json_object(p->json, "flows");
    for (graph_value child = next_needed(p, node->first); child; child = next_needed(p, node_at(p, child)->next)) {
        graph_value target = p->numbers[child] == SB_NONE ? only_statement(p, node_at(p, child)) : child;
        sb_json_object(p->json, flow_name(p, node, child, (char[16]){0}));
        sb_json_integer(p->json, "node", p->numbers[target]);
        sb_json_end_object(p->json);
    }
    sb_json_end_object(p->json);
}

static void put_nodes(const printer *p) {
    sb_json_array(p->json, "nodes");
    for (graph_value n = 0; n < p->g->nodes.count; n++) {
        if (p->numbers[n] == SB_NONE)
            continue;
        const graph_node *node = node_at(p, n);
        sb_json_object(p->json, NULL);
        sb_json_integer(p->json, "declaration", p->declarations[node->term.op]);
        put_configuration(p, n);
        put_operands(p, &node->term);
        put_flows(p, node);
        sb_json_end_object(p->json);
    }
    sb_json_end_array(p->json);
}

// ---- The lists that nodes refer to

static void put_types(sb_json *json) {
#define X(name, signature) signature,
    static const char *const signatures[] = {GRAPH_TYPES(X)};
#undef X
    sb_json_array(json, "types");
    for (size_t i = 0; i < SB_COUNT(signatures); i++) {
        sb_json_object(json, NULL);
        sb_json_string(json, "signature", signatures[i]);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}

static void put_typed(sb_json *json, const char *socket, graph_type type) {
    sb_json_object(json, socket);
    sb_json_integer(json, "type", type);
    sb_json_end_object(json);
}

static void put_variables(const printer *p) {
    if (!p->declarations[GRAPH_VARIABLE])
        return;
    sb_json_array(p->json, "variables");
    for (graph_value n = 0; n < p->g->nodes.count; n++) {
        if (p->variables[n] == SB_NONE)
            continue;
        sb_json_object(p->json, NULL);
        put_literal(p, &node_at(p, n)->term);
        sb_json_end_object(p->json);
    }
    sb_json_end_array(p->json);
}

static void put_events(const printer *p) {
    if (!p->g->events.count)
        return;
    sb_json_array(p->json, "events");
    for (uint32_t i = 0; i < p->g->events.count; i++) {
        sb_json_object(p->json, NULL);
        sb_json_string(p->json, "id", p->g->events.at[i]);
        sb_json_object(p->json, "values");
        put_typed(p->json, "value", GRAPH_FLOAT);
        sb_json_end_object(p->json);
        sb_json_end_object(p->json);
    }
    sb_json_end_array(p->json);
}

// An operation of another extension is declared with all its sockets.
static void declare_selection(sb_json *json, gltf_document *document) {
    document->uses[GLTF_SELECTABILITY] = true;
    sb_json_string(json, "extension", "KHR_node_selectability");
    sb_json_object(json, "outputValueSockets");
    put_typed(json, "selectedNode", GRAPH_REF);
    put_typed(json, "controllerIndex", GRAPH_INT);
    put_typed(json, "selectionPoint", GRAPH_FLOAT3);
    put_typed(json, "selectionRayOrigin", GRAPH_FLOAT3);
    put_typed(json, "event", GRAPH_REF);
    sb_json_end_object(json);
}

// Turns the flags of the operations that are used into their numbers.
static void put_declarations(printer *p, gltf_document *document) {
    sb_json_array(p->json, "declarations");
    for (uint32_t op = 0, count = 0; op < GRAPH_OP_COUNT; op++) {
        if (!p->declarations[op])
            continue;
        p->declarations[op] = count++;
        sb_json_object(p->json, NULL);
        sb_json_string(p->json, "op", sb_graph_ops[op].name);
        if (op == GRAPH_ON_SELECT)
            declare_selection(p->json, document);
        sb_json_end_object(p->json);
    }
    sb_json_end_array(p->json);
}

void sb_graph_write(const gltf_graph *g, gltf_document *document) {
    sb_writer out = {.arena = document->arena};
    printer p = {.g = g,
                 .json = &(sb_json){.out = &out},
                 .needed = SB_NEW(g->arena, bool, g->nodes.count),
                 .numbers = SB_NEW(g->arena, uint32_t, g->nodes.count),
                 .variables = SB_NEW(g->arena, uint32_t, g->nodes.count)};
    mark_needed(&p, g->arena);
    if (!memchr(p.needed, true, g->nodes.count))
        return;
    number_nodes(&p);
    sb_json_object(p.json, NULL);
    put_types(p.json);
    put_variables(&p);
    put_events(&p);
    put_declarations(&p, document);
    put_nodes(&p);
    sb_json_end_object(p.json);
    document->graph = sb_str_of_bytes(out.bytes);
    document->uses[GLTF_INTERACTIVITY] = true;
}
