// A KHR_interactivity graph, built as one writes a program: values, variables, and statements in nested blocks.
//
//     graph_value speed = sb_graph_variable(g, 0), dt = ...;
//     sb_graph_if(g, GRAPH_EVAL(g, "speed < 10", speed));
//     GRAPH_SET(g, speed, "speed + 2*dt", speed, dt);
//     sb_graph_end(g);
//
// As in the extension, a value is worked out whenever a statement needs it, from the variables as they are then. Equal
// values are one node, and what has no effect on the picture is not written.
#pragma once

#include "base/map.h"
#include "formats/gltf/document.h"
#include "scene/scene.h"

// clang-format off
#define GRAPH_TYPES(X) \
    X(FLOAT, "float") X(FLOAT2, "float2") X(FLOAT3, "float3") X(FLOAT4, "float4") \
    X(BOOL, "bool") X(MATRIX, "float4x4") X(REF, "ref") X(INT, "int")

// The operation, the type of its value (SAME for that of its last operand), and the sockets of its operands.
#define GRAPH_OPS(X) \
    X(CONSTANT, NULL, FLOAT, NULL) \
    X(SOCKET, NULL, FLOAT, NULL) /* the output `text` of its operand */ \
    X(VARIABLE, "variable/get", FLOAT, NULL) X(GET, "pointer/get", FLOAT, NULL) \
    X(RANDOM, "math/random", FLOAT, NULL) X(INFINITY, "math/Inf", FLOAT, NULL) \
    X(ADD, "math/add", SAME, "a", "b") X(SUB, "math/sub", SAME, "a", "b") X(MUL, "math/mul", SAME, "a", "b") \
    X(DIV, "math/div", SAME, "a", "b") X(REM, "math/rem", SAME, "a", "b") X(POW, "math/pow", SAME, "a", "b") \
    X(MIN, "math/min", SAME, "a", "b") X(MAX, "math/max", SAME, "a", "b") X(ATAN2, "math/atan2", SAME, "a", "b") \
    X(NEG, "math/neg", SAME, "a") X(ABS, "math/abs", SAME, "a") X(SIGN, "math/sign", SAME, "a") \
    X(FLOOR, "math/floor", SAME, "a") X(CEIL, "math/ceil", SAME, "a") \
    X(EXP, "math/exp", SAME, "a") X(LOG, "math/log", SAME, "a") X(SQRT, "math/sqrt", SAME, "a") \
    X(SIN, "math/sin", SAME, "a") X(COS, "math/cos", SAME, "a") X(TAN, "math/tan", SAME, "a") \
    X(ATAN, "math/atan", SAME, "a") \
    X(EQ, "math/eq", BOOL, "a", "b") X(LT, "math/lt", BOOL, "a", "b") X(GT, "math/gt", BOOL, "a", "b") \
    X(LE, "math/le", BOOL, "a", "b") X(GE, "math/ge", BOOL, "a", "b") X(IS_NAN, "math/isNaN", BOOL, "a") \
    X(NOT, "math/not", BOOL, "a") X(AND, "math/and", BOOL, "a", "b") X(OR, "math/or", BOOL, "a", "b") \
    X(XOR, "math/xor", BOOL, "a", "b") X(SELECT, "math/select", SAME, "condition", "a", "b") \
    X(TO_BOOL, "type/floatToBool", BOOL, "a") X(TO_FLOAT, "type/boolToFloat", FLOAT, "a") \
    X(COMBINE2, "math/combine2", FLOAT2, "a", "b") X(COMBINE3, "math/combine3", FLOAT3, "a", "b", "c") \
    X(COMBINE4, "math/combine4", FLOAT4, "a", "b", "c", "d") \
    X(EXTRACT3, "math/extract3", FLOAT, "a") X(EXTRACT4, "math/extract4", FLOAT, "a") \
    X(LENGTH, "math/length", FLOAT, "a") X(NORMALIZE, "math/normalize", SAME, "a") \
    X(DECOMPOSE, "math/matDecompose", FLOAT, "a") X(CONJUGATE, "math/quatConjugate", FLOAT4, "a") \
    X(QUAT_MUL, "math/quatMul", FLOAT4, "a", "b") X(AXIS_ANGLE, "math/quatFromAxisAngle", FLOAT4, "axis", "angle") \
    X(ROTATE, "math/rotate3D", FLOAT3, "a", "rotation") \
    /* Statements. */ \
    X(BLOCK, "flow/sequence", FLOAT, NULL) X(BRANCH, "flow/branch", FLOAT, "condition") \
    X(WHILE, "flow/while", FLOAT, "condition") X(ASSIGN, "variable/set", FLOAT, NULL) \
    X(ON_START, "event/onStart", FLOAT, NULL) X(ON_TICK, "event/onTick", FLOAT, NULL) \
    X(RECEIVE, "event/receive", FLOAT, NULL) X(ON_SELECT, "event/onSelect", FLOAT, NULL) \
    X(STOP_BUBBLING, "event/stopPropagation", FLOAT, "event", "stopImmediate") \
    /* Statements that show. */ \
    X(PUT, "pointer/set", FLOAT, "value") \
    X(PLAY, "animation/start", FLOAT, "animation", "startTime", "endTime", "speed")

#define X(name, ...) GRAPH_##name,
typedef enum graph_type { GRAPH_TYPES(X) GRAPH_SAME } graph_type;
typedef enum graph_op { GRAPH_OPS(X) GRAPH_OP_COUNT } graph_op;
#undef X
// clang-format on

// The index of a node. 0 is none.
typedef uint32_t graph_value;
enum { GRAPH_OPERANDS = 4 };

// Its bytes are the key by which a value is interned, so it has no padding.
typedef struct graph_term {
    graph_op op;
    graph_type type;
    graph_value operands[GRAPH_OPERANDS]; // an assignment has the value, and then the variable
    double number;                        // a constant, a variable's first value, or the index of an event or a node
    union {
        const char *text; // a pointer or a socket
        uint64_t text_bits;
    };
} graph_term;

typedef struct graph_node {
    graph_term term;
    bool varies;                   // it may give different results within one tick
    bool unknown;                  // it depends on something that the graph cannot work out
    graph_value parent;            // the block that a statement is in, or the statement that a block belongs to
    graph_value first, last, next; // a block's statements, and a statement's blocks, as a list
    graph_value assignment;        // of a variable, its latest; of an assignment, the one before
} graph_node;

typedef struct gltf_graph {
    sb_arena *arena;
    SB_ARRAY(graph_node) nodes; // each comes after its operands, and after its parent
    sb_map known;
    graph_value block; // where the next statement goes
    sb_names events;   // the ids of the custom events, each of which has a float `value`

    sb_map parsed; // the text of a GRAPH_EVAL(), to an index into `formulas`
    SB_ARRAY(sb_formula) formulas;
} gltf_graph;

typedef struct graph_op_info {
    const char *name;
    graph_type type;
    const char *sockets[GRAPH_OPERANDS];
} graph_op_info;
extern const graph_op_info sb_graph_ops[GRAPH_OP_COUNT];

SB_NEVER_NULL gltf_graph *sb_graph_new(sb_arena *arena);

// ---- Values

graph_value sb_graph_term(gltf_graph *g, graph_term term);
#define GRAPH_APPLY(g, operation, ...)                                                                                 \
    sb_graph_term(g, (graph_term){.op = (operation), .type = GRAPH_SAME, .operands = {__VA_ARGS__}})

graph_value sb_graph_number(gltf_graph *g, double number);
graph_value sb_graph_vector(gltf_graph *g, sb_vec3 vector);
graph_value sb_graph_quat(gltf_graph *g, sb_quat quat);
graph_value sb_graph_socket(gltf_graph *g, graph_value node, const char *socket, graph_type type);
// A property of the document. The pointer is borrowed.
graph_value sb_graph_get(gltf_graph *g, const char *pointer, graph_type type);
// Whether the value is a constant number or truth, which is then stored in `number`.
bool sb_graph_is_constant(const gltf_graph *g, graph_value value, double *number);

// Numbers and truths stand for each other as they do in formulas.
graph_value sb_graph_as_float(gltf_graph *g, graph_value value);
graph_value sb_graph_as_bool(gltf_graph *g, graph_value value);

// ---- Variables

graph_value sb_graph_variable(gltf_graph *g, double initial);
// One that changes only between ticks, or before its first use in a tick. A vector starts as NaN.
graph_value sb_graph_steady_variable(gltf_graph *g, graph_type type, double initial);
void sb_graph_start_at(gltf_graph *g, graph_value variable, double initial);
// The value as it is now, whatever the rest of the tick assigns. Not for use within a branch.
graph_value sb_graph_latch(gltf_graph *g, graph_value value);

// Marks all that depends on the variables that are marked `unknown`.
void sb_graph_spread_unknown(gltf_graph *g);

// ---- Statements

graph_value sb_graph_statement(gltf_graph *g, graph_term term);
void sb_graph_assign(gltf_graph *g, graph_value variable, graph_value value);

// Each opens a block, which sb_graph_end() closes. The first returns the event's node, for its sockets.
graph_value sb_graph_on(gltf_graph *g, graph_op event, uint32_t index);
void sb_graph_if(gltf_graph *g, graph_value condition);
void sb_graph_while(gltf_graph *g, graph_value condition);
void sb_graph_else(gltf_graph *g);
void sb_graph_end(gltf_graph *g);

// ---- arithmetic.c: formulas, with the meaning that scene/formula.h gives them

// Gives the value of an operation that is not pure.
typedef graph_value graph_leaf(const void *context, const sb_op *op, const graph_value *operands);
graph_value sb_graph_translate(gltf_graph *g, const sb_formula *formula, graph_leaf *leaf, const void *context);

// A formula in simbake's dialect, over the values that follow it. Each goes by the last word of its C expression.
#define GRAPH_EVAL(g, text, ...) sb_graph_eval(g, text, #__VA_ARGS__, (const graph_value[]){__VA_ARGS__})
#define GRAPH_SET(g, variable, text, ...) sb_graph_assign(g, variable, GRAPH_EVAL(g, text, __VA_ARGS__))
graph_value sb_graph_eval(gltf_graph *g, const char *text, const char *names, const graph_value *values);

graph_value sb_graph_finite_or_zero(gltf_graph *g, graph_value x);
graph_value sb_graph_curve_at(gltf_graph *g, const sb_curve *curve, graph_value x);

// ---- graph_json.c

// Gives the document the graph.
void sb_graph_write(const gltf_graph *g, gltf_document *document);
