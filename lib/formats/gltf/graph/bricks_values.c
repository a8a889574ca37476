// The bricks' expressions. A graph has no text, and every type must be known before it runs.
#include "formats/gltf/graph/bricks.h"

void *sb_graph_brick_variables(const graph_bricks *m, size_t count, size_t size) {
    graph_value *values = sb_alloc(m->g->arena, count, size);
    for (size_t i = 0; i < count * size / sizeof *values; i++)
        values[i] = sb_graph_variable(m->g, 0);
    return values;
}

graph_value sb_graph_brick_cast(gltf_graph *g, sb_brick_value_type type, graph_value number) {
    static const char *const casts[] = {
        [SB_BRICK_VALUE_BOOL] = "number != 0", [SB_BRICK_VALUE_INT] = "sign[number] * floor[abs[number]]"};
    return type < SB_COUNT(casts) && casts[type] ? GRAPH_EVAL(g, casts[type], number) : number;
}

static graph_brick_value typed(graph_bricks *m, sb_brick_value_type type, graph_value number) {
    if (type == SB_BRICK_VALUE_NONE || type > SB_BRICK_VALUE_FLOAT)
        m->lack = "a value that is not always a number or a truth";
    return (graph_brick_value){type, number};
}

// One that an action makes, to hold its frame, is a float from the start.
graph_brick_value sb_graph_brick_property(graph_bricks *m, uint32_t property) {
    sb_brick_value_type type = m->data->properties.at[property].initial.type;
    for (uint32_t i = 0; type == SB_BRICK_VALUE_NONE && i < m->data->actuators.count; i++)
        if (m->data->actuators.at[i].kind == SB_BRICK_ACTUATOR_ACTION && m->data->actuators.at[i].frame_out == property)
            type = SB_BRICK_VALUE_FLOAT;
    return typed(m, type, m->properties[property]);
}

// The type of an operator's result, or SB_BRICK_VALUE_ERROR if it does not suit its operands.
static sb_brick_value_type type_of(sb_brick_term_code code, const graph_brick_value *operands) {
    sb_brick_value_type a = operands[0].type, b = operands[sb_brick_term_operands(code) > 1].type;
    uint32_t truths = (a == SB_BRICK_VALUE_BOOL) + (b == SB_BRICK_VALUE_BOOL);
    switch (code) {
    case SB_BRICK_TERM_NOT: return SB_BRICK_VALUE_BOOL;
    case SB_BRICK_TERM_IF: return a == SB_BRICK_VALUE_BOOL && b == operands[2].type ? b : SB_BRICK_VALUE_ERROR;
    case SB_BRICK_TERM_OR:
    case SB_BRICK_TERM_AND: return truths == 2 ? SB_BRICK_VALUE_BOOL : SB_BRICK_VALUE_ERROR;
    case SB_BRICK_TERM_EQUAL:
    case SB_BRICK_TERM_UNEQUAL: return truths != 1 ? SB_BRICK_VALUE_BOOL : SB_BRICK_VALUE_ERROR;
    default: break;
    }
    bool compares = code >= SB_BRICK_TERM_LESS && code <= SB_BRICK_TERM_GREATER_EQUAL;
    return truths ? SB_BRICK_VALUE_ERROR : compares ? SB_BRICK_VALUE_BOOL : SB_MAX(a, b);
}

static graph_brick_value operate(graph_bricks *m, sb_brick_term_code code, const graph_brick_value *operands) {
    // clang-format off
    static const char *const formulas[] = {
        [SB_BRICK_TERM_PLUS] = "a", [SB_BRICK_TERM_MINUS] = "-a", [SB_BRICK_TERM_NOT] = "!a",
        [SB_BRICK_TERM_OR] = "a | b", [SB_BRICK_TERM_AND] = "a & b",
        [SB_BRICK_TERM_EQUAL] = "a == b", [SB_BRICK_TERM_UNEQUAL] = "a != b",
        [SB_BRICK_TERM_LESS] = "a < b", [SB_BRICK_TERM_LESS_EQUAL] = "a <= b",
        [SB_BRICK_TERM_GREATER] = "a > b", [SB_BRICK_TERM_GREATER_EQUAL] = "a >= b",
        [SB_BRICK_TERM_ADD] = "a + b", [SB_BRICK_TERM_SUBTRACT] = "a - b", [SB_BRICK_TERM_MULTIPLY] = "a * b",
        [SB_BRICK_TERM_DIVIDE] = "a / b", [SB_BRICK_TERM_REMAINDER] = "sign[a] * mod[abs[a], abs[b]]",
        [SB_BRICK_TERM_IF] = "if[a, b, c]",
    };
    // clang-format on
    uint32_t count = sb_brick_term_operands(code);
    graph_value a = operands[0].number, b = operands[count > 1].number, c = operands[count - 1].number;
    graph_brick_value result = typed(m, type_of(code, operands), GRAPH_EVAL(m->g, formulas[code], a, b, c));
    if (code == SB_BRICK_TERM_DIVIDE)
        result.number = sb_graph_brick_cast(m->g, result.type, result.number);
    return result;
}

graph_brick_value sb_graph_brick_expression(graph_bricks *m, const sb_brick_expression *expression) {
    graph_brick_value stack[SB_LIMIT_BRICKS_OPERANDS] = {{SB_BRICK_VALUE_INT, sb_graph_number(m->g, 0)}}, *top = stack;
    SB_EACH (const sb_brick_term, term, *expression) {
        top -= sb_brick_term_operands(term->code);
        if (term->code == SB_BRICK_TERM_LITERAL)
            *top = typed(m, term->literal.type, sb_graph_number(m->g, term->literal.number));
        else if (term->code == SB_BRICK_TERM_SENSOR)
            *top = typed(m, SB_BRICK_VALUE_BOOL, m->sensors[term->index]);
        else
            *top = term->code == SB_BRICK_TERM_PROPERTY ? sb_graph_brick_property(m, term->index)
                                                        : operate(m, term->code, top);
        top++;
    }
    return stack[0];
}
