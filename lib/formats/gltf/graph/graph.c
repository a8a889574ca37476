#include "formats/gltf/graph/graph.h"

const graph_op_info sb_graph_ops[GRAPH_OP_COUNT] = {
#define X(op, name, type, ...) {name, GRAPH_##type, {__VA_ARGS__}},
    GRAPH_OPS(X)
#undef X
};

gltf_graph *sb_graph_new(sb_arena *arena) {
    gltf_graph *g = SB_NEW(arena, gltf_graph, 1);
    g->arena = g->known.arena = g->parsed.arena = arena;
    SB_PUSH(arena, &g->nodes, (graph_node){0});
    return g;
}

static graph_value add_node(gltf_graph *g, graph_term term) {
    graph_node node = {.term = term, .varies = term.op == GRAPH_RANDOM || term.op == GRAPH_GET};
    for (size_t i = 0; i < GRAPH_OPERANDS; i++) {
        node.varies |= g->nodes.at[term.operands[i]].varies;
        node.unknown |= g->nodes.at[term.operands[i]].unknown;
    }
    return SB_PUSH(g->arena, &g->nodes, node);
}

// ---- Values

graph_value sb_graph_term(gltf_graph *g, graph_term term) {
    if (term.type == GRAPH_SAME)
        term.type = sb_graph_ops[term.op].type;
    for (size_t i = GRAPH_OPERANDS; term.type == GRAPH_SAME && i--;)
        if (term.operands[i])
            term.type = g->nodes.at[term.operands[i]].term.type;
    if (term.op == GRAPH_RANDOM)
        return add_node(g, term);
    uint32_t *known = sb_map_slot(&g->known, SB_KEY(term));
    if (*known == SB_NONE)
        *known = add_node(g, term);
    return *known;
}

graph_value sb_graph_number(gltf_graph *g, double number) {
    return sb_graph_term(g, (graph_term){.op = GRAPH_CONSTANT, .number = isnan(number) ? NAN : number + 0.0});
}

graph_value sb_graph_vector(gltf_graph *g, sb_vec3 vector) {
    graph_value x = sb_graph_number(g, vector.x), y = sb_graph_number(g, vector.y), z = sb_graph_number(g, vector.z);
    return GRAPH_APPLY(g, GRAPH_COMBINE3, x, y, z);
}

graph_value sb_graph_quat(gltf_graph *g, sb_quat quat) {
    graph_value x = sb_graph_number(g, quat.x), y = sb_graph_number(g, quat.y), z = sb_graph_number(g, quat.z);
    return GRAPH_APPLY(g, GRAPH_COMBINE4, x, y, z, sb_graph_number(g, quat.w));
}

graph_value sb_graph_socket(gltf_graph *g, graph_value node, const char *socket, graph_type type) {
    return sb_graph_term(g, (graph_term){.op = GRAPH_SOCKET, .type = type, .operands = {node}, .text = socket});
}

graph_value sb_graph_get(gltf_graph *g, const char *pointer, graph_type type) {
    return sb_graph_term(g, (graph_term){.op = GRAPH_GET, .type = type, .text = pointer});
}

bool sb_graph_is_constant(const gltf_graph *g, graph_value value, double *number) {
    *number = g->nodes.at[value].term.number;
    return g->nodes.at[value].term.op == GRAPH_CONSTANT;
}

graph_value sb_graph_as_float(gltf_graph *g, graph_value value) {
    graph_term term = g->nodes.at[value].term;
    if (term.type != GRAPH_BOOL)
        return value;
    return term.op == GRAPH_CONSTANT ? sb_graph_number(g, term.number) : GRAPH_APPLY(g, GRAPH_TO_FLOAT, value);
}

graph_value sb_graph_as_bool(gltf_graph *g, graph_value value) {
    graph_term term = g->nodes.at[value].term;
    if (term.type == GRAPH_BOOL)
        return value;
    if (term.op == GRAPH_CONSTANT)
        return sb_graph_term(g, (graph_term){.op = GRAPH_CONSTANT, .type = GRAPH_BOOL, .number = term.number != 0});
    return term.op == GRAPH_TO_FLOAT ? term.operands[0] : GRAPH_APPLY(g, GRAPH_TO_BOOL, value);
}

// ---- Variables

graph_value sb_graph_steady_variable(gltf_graph *g, graph_type type, double initial) {
    return add_node(g, (graph_term){.op = GRAPH_VARIABLE, .type = type, .number = initial});
}

graph_value sb_graph_variable(gltf_graph *g, double initial) {
    graph_value variable = sb_graph_steady_variable(g, GRAPH_FLOAT, initial);
    g->nodes.at[variable].varies = true;
    return variable;
}

void sb_graph_start_at(gltf_graph *g, graph_value variable, double initial) {
    g->nodes.at[variable].term.number = initial;
}

graph_value sb_graph_latch(gltf_graph *g, graph_value value) {
    if (!g->nodes.at[value].varies)
        return value;
    value = sb_graph_as_float(g, value);
    graph_value latch = sb_graph_steady_variable(g, g->nodes.at[value].term.type, NAN);
    sb_graph_assign(g, latch, value);
    return latch;
}

// Only an assignment passes the mark back to an earlier node, so a pass in which none does is the last.
void sb_graph_spread_unknown(gltf_graph *g) {
    for (bool again = true; again;) {
        again = false;
        SB_EACH (graph_node, node, g->nodes) {
            const graph_value *operands = node->term.operands;
            node->unknown |= g->nodes.at[node->parent].unknown;
            for (size_t i = 0; i < GRAPH_OPERANDS; i++)
                node->unknown |= g->nodes.at[operands[i]].unknown;
            if (node->term.op == GRAPH_ASSIGN && node->unknown && !g->nodes.at[operands[1]].unknown)
                again = g->nodes.at[operands[1]].unknown = true;
        }
    }
}

// ---- Statements

static graph_value add_below(gltf_graph *g, graph_value parent, graph_term term) {
    graph_value child = add_node(g, term);
    graph_node *above = &g->nodes.at[parent];
    g->nodes.at[child].parent = parent;
    if (parent)
        above->last = *(above->last ? &g->nodes.at[above->last].next : &above->first) = child;
    return child;
}

graph_value sb_graph_statement(gltf_graph *g, graph_term term) {
    return add_below(g, g->block, term);
}

void sb_graph_assign(gltf_graph *g, graph_value variable, graph_value value) {
    assert(g->nodes.at[variable].term.op == GRAPH_VARIABLE);
    if (value == variable)
        return;
    graph_term term = {.op = GRAPH_ASSIGN, .operands = {sb_graph_as_float(g, value), variable}};
    graph_value assignment = sb_graph_statement(g, term);
    g->nodes.at[assignment].assignment = g->nodes.at[variable].assignment;
    g->nodes.at[variable].assignment = assignment;
}

static graph_value open_block(gltf_graph *g, graph_value statement) {
    g->block = add_below(g, statement, (graph_term){.op = GRAPH_BLOCK});
    return statement;
}

graph_value sb_graph_on(gltf_graph *g, graph_op event, uint32_t index) {
    assert(!g->block);
    return open_block(g, sb_graph_statement(g, (graph_term){.op = event, .number = index}));
}

void sb_graph_if(gltf_graph *g, graph_value condition) {
    open_block(g,
               sb_graph_statement(g, (graph_term){.op = GRAPH_BRANCH, .operands = {sb_graph_as_bool(g, condition)}}));
}

void sb_graph_while(gltf_graph *g, graph_value condition) {
    open_block(g, sb_graph_statement(g, (graph_term){.op = GRAPH_WHILE, .operands = {sb_graph_as_bool(g, condition)}}));
}

void sb_graph_else(gltf_graph *g) {
    open_block(g, g->nodes.at[g->block].parent);
}

void sb_graph_end(gltf_graph *g) {
    g->block = g->nodes.at[g->nodes.at[g->block].parent].parent;
}
