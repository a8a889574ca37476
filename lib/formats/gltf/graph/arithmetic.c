// Formulas and curves as values of a graph.
#include "formats/gltf/graph/graph.h"

#include "analysis/expressions.h"
#include "builder/formula_text.h"

// ---- Operations

// An operation is one of the graph's, which may need a guard; or a formula of others.
static const struct {
    graph_op op;
    const char *zero_if, *formula;
} meanings[SB_OP_COUNT] = {
    [SB_OP_ADD] = {.op = GRAPH_ADD},
    [SB_OP_SUBTRACT] = {.op = GRAPH_SUB},
    [SB_OP_MULTIPLY] = {.op = GRAPH_MUL},
    [SB_OP_NEGATE] = {.op = GRAPH_NEG},
    [SB_OP_DIVIDE] = {.op = GRAPH_DIV, .zero_if = "b == 0"},
    [SB_OP_QUOTIENT] = {.formula = "floor[a/b]"},
    [SB_OP_MOD] = {.formula = "if[b == 0, 0, a - b*floor[a/b]]"},
    [SB_OP_POWER] = {.op = GRAPH_POW, .zero_if = "b < 0"},
    [SB_OP_MIN] = {.op = GRAPH_MIN},
    [SB_OP_MAX] = {.op = GRAPH_MAX},
    [SB_OP_ABS] = {.op = GRAPH_ABS},
    [SB_OP_SIGN] = {.op = GRAPH_SIGN},
    [SB_OP_FLOOR] = {.op = GRAPH_FLOOR},
    [SB_OP_CEILING] = {.op = GRAPH_CEIL},
    [SB_OP_ROUND] = {.formula = "if[a - floor[a] == 0.5, 2*floor[a/2 + 0.5], floor[a + 0.5]]"},
    [SB_OP_EXP] = {.op = GRAPH_EXP},
    [SB_OP_LOG] = {.op = GRAPH_LOG, .zero_if = "a <= 0"},
    [SB_OP_SQRT] = {.op = GRAPH_SQRT, .zero_if = "a <= 0"},
    [SB_OP_SIN] = {.op = GRAPH_SIN},
    [SB_OP_COS] = {.op = GRAPH_COS},
    [SB_OP_TAN] = {.op = GRAPH_TAN, .zero_if = "abs[mod[a/pi, 1] - 0.5] <= floor[abs[a]] * 1.38462643383279e-16"},
    [SB_OP_ARCTAN] = {.op = GRAPH_ATAN},
    [SB_OP_EQUAL] = {.op = GRAPH_EQ},
    [SB_OP_UNEQUAL] = {.formula = "!(a == b)"},
    [SB_OP_LESS] = {.op = GRAPH_LT},
    [SB_OP_GREATER] = {.op = GRAPH_GT},
    [SB_OP_LESS_EQUAL] = {.op = GRAPH_LE},
    [SB_OP_GREATER_EQUAL] = {.op = GRAPH_GE},
    [SB_OP_NOT] = {.op = GRAPH_NOT},
    [SB_OP_AND] = {.op = GRAPH_AND},
    [SB_OP_OR] = {.op = GRAPH_OR},
    [SB_OP_XOR] = {.op = GRAPH_XOR},
};

static graph_value choose(gltf_graph *g, graph_value condition, graph_value a, graph_value b) {
    double truth;
    if (sb_graph_is_constant(g, condition, &truth) || a == b)
        return truth != 0 ? a : b;
    a = sb_graph_as_float(g, a);
    b = sb_graph_as_float(g, b);
    return GRAPH_APPLY(g, GRAPH_SELECT, sb_graph_as_bool(g, condition), a, b);
}

// The result of an operation on `x` and a constant, if it takes no node to give it; or 0.
static graph_value shortcut(gltf_graph *g, sb_opcode code, graph_value x, double constant) {
    switch (code) {
    case SB_OP_ADD: return constant == 0 ? x : 0;
    case SB_OP_MULTIPLY: return constant == 1 ? x : constant == 0 ? sb_graph_number(g, 0) : 0;
    case SB_OP_AND: return constant != 0 ? sb_graph_as_bool(g, x) : sb_graph_number(g, 0);
    case SB_OP_OR: return constant == 0 ? sb_graph_as_bool(g, x) : sb_graph_number(g, 1);
    default: return 0;
    }
}

static graph_value operate(gltf_graph *g, sb_opcode code, const graph_value *operands) {
    if (code == SB_OP_IF)
        return choose(g, operands[0], operands[1], operands[2]);
    bool binary = sb_op_operands(code) == 2;
    graph_value a = operands[0], b = operands[binary];
    double numbers[2];
    bool knows_a = sb_graph_is_constant(g, a, &numbers[0]), knows_b = sb_graph_is_constant(g, b, &numbers[1]);
    if (knows_a && knows_b)
        return sb_graph_number(g, sb_op_apply(code, numbers));
    graph_value result = knows_a || knows_b ? shortcut(g, code, knows_a ? b : a, numbers[knows_b]) : 0;
    if (result)
        return result;
    if (meanings[code].formula)
        return GRAPH_EVAL(g, meanings[code].formula, a, b);

    graph_value (*convert)(gltf_graph *, graph_value) = code >= SB_OP_NOT ? sb_graph_as_bool : sb_graph_as_float;
    a = convert(g, a);
    b = convert(g, b);
    result = GRAPH_APPLY(g, meanings[code].op, a, binary ? b : 0);
    if (!meanings[code].zero_if)
        return result;
    graph_value zero = sb_graph_number(g, 0);
    return choose(g, GRAPH_EVAL(g, meanings[code].zero_if, a, b), zero, result);
}

graph_value sb_graph_translate(gltf_graph *g, const sb_formula *formula, graph_leaf *leaf, const void *context) {
    graph_value shallow[32] = {0};
    uint32_t depth = sb_formula_depth(formula);
    graph_value *stack = depth <= SB_COUNT(shallow) ? shallow : SB_NEW(g->arena, graph_value, depth), *top = stack;
    SB_EACH (const sb_op, op, *formula) {
        top -= sb_op_operands(op->code);
        *top = op->code == SB_OP_NUMBER  ? sb_graph_number(g, op->number)
               : sb_op_is_pure(op->code) ? operate(g, op->code, top)
                                         : leaf(context, op, top);
        top++;
    }
    return *stack;
}

graph_value sb_graph_finite_or_zero(gltf_graph *g, graph_value x) {
    const graph_term *term = &g->nodes.at[x].term;
    if (term->type == GRAPH_BOOL || term->op == GRAPH_VARIABLE)
        return x;
    graph_value largest = sb_graph_number(g, DBL_MAX);
    return GRAPH_EVAL(g, "if[abs[x] <= largest, x, 0]", x, largest);
}

// ---- Formulas in the source

static sb_str last_word(sb_str text) {
    size_t start = text.size;
    while (start && (sb_is_letter(text.at[start - 1]) || sb_is_digit(text.at[start - 1]) || text.at[start - 1] == '_'))
        start--;
    return sb_str_skip(text, start);
}

// Each name's signal has the number of its place in the list.
static sb_formula parse(sb_arena *arena, const char *text, const char *names) {
    sb_scene scene = {.arena = arena};
    sb_builder builder = sb_builder_begin(&scene, "");
    uint32_t count = 0;
    for (sb_str rest = sb_str_of(names), name; rest.size; count++) {
        sb_str_cut(&rest, ',', &name);
        sb_input_named(&builder, last_word(name));
    }
    sb_formula formula = sb_formula_of(&builder, "%s", text);
    assert(builder.asset.signals.count == count);
    return formula;
}

static graph_value argument(const void *values, const sb_op *op, const graph_value *operands) {
    (void)operands;
    assert(op->code == SB_OP_SIGNAL);
    return ((const graph_value *)values)[op->index];
}

graph_value sb_graph_eval(gltf_graph *g, const char *text, const char *names, const graph_value *values) {
    const char *key[] = {text, names};
    uint32_t *index = sb_map_slot(&g->parsed, SB_KEY(key));
    if (*index == SB_NONE)
        *index = SB_PUSH(g->arena, &g->formulas, parse(g->arena, text, names));
    sb_formula formula = g->formulas.at[*index];
    return sb_graph_translate(g, &formula, argument, values);
}

// ---- Curves

// The curve between a key and the next, as a polynomial.
static graph_value span_at(gltf_graph *g, const sb_key *key, graph_value x) {
    double span = key[1].x - key->x, rise = key[1].y - key->y;
    graph_value y = sb_graph_number(g, key->y);
    if (key->interpolation == SB_STEP || !(span > 0))
        return y;
    bool cubic = key->interpolation == SB_CUBIC;
    double out = key->slope_out, in = key[1].slope_in, mean = rise / span;
    graph_value start = sb_graph_number(g, -key->x), c1 = sb_graph_number(g, cubic ? out : mean);
    graph_value c2 = sb_graph_number(g, cubic ? (3 * mean - 2 * out - in) / span : 0);
    graph_value c3 = sb_graph_number(g, cubic ? (out + in - 2 * mean) / (span * span) : 0);
    return GRAPH_EVAL(g, "y + (x + start)*(c1 + (x + start)*(c2 + (x + start)*c3))", y, x, start, c1, c2, c3);
}

// A binary search among the pieces from `first` to `last`. Piece n ends at key n, and the outermost are flat.
static graph_value pieces_at(gltf_graph *g, const sb_curve *curve, uint32_t first, uint32_t last, graph_value x) {
    const sb_key *keys = curve->keys.at;
    if (first == last)
        return first && first < curve->keys.count ? span_at(g, &keys[first - 1], x)
                                                  : sb_graph_number(g, keys[first ? first - 1 : 0].y);
    uint32_t middle = first + (last - first) / 2;
    graph_value before = pieces_at(g, curve, first, middle, x), after = pieces_at(g, curve, middle + 1, last, x);
    graph_value border = sb_graph_number(g, keys[middle].x);
    return GRAPH_EVAL(g, "if[x >= border, after, before]", x, border, after, before);
}

graph_value sb_graph_curve_at(gltf_graph *g, const sb_curve *curve, graph_value x) {
    graph_value period = sb_graph_number(g, curve->period);
    return pieces_at(g, curve, 0, curve->keys.count,
                     curve->period > 0 ? GRAPH_EVAL(g, "mod[x, period]", x, period) : x);
}
