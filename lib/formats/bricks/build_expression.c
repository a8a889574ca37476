// The expressions of controllers and actuators, in the Blender Game Engine's grammar with its quirks.
#include "formats/bricks/build.h"

#include "base/number.h"

#define SB_LIMIT_BRICKS_NESTING 100U
enum { PREFIX_PRIORITY = 6 };

typedef struct operator_row {
    const char *text;
    sb_brick_term_code code;
    uint32_t priority;
} operator_row;

// Longer spellings come first.
static const operator_row operators[] = {
    {"or", SB_BRICK_TERM_OR, 1},         {"||", SB_BRICK_TERM_OR, 1},    {"|", SB_BRICK_TERM_OR, 1},
    {"and", SB_BRICK_TERM_AND, 2},       {"&&", SB_BRICK_TERM_AND, 2},   {"&", SB_BRICK_TERM_AND, 2},
    {"==", SB_BRICK_TERM_EQUAL, 3},      {"=", SB_BRICK_TERM_EQUAL, 3},  {"!=", SB_BRICK_TERM_UNEQUAL, 3},
    {"<=", SB_BRICK_TERM_LESS_EQUAL, 3}, {"<", SB_BRICK_TERM_LESS, 3},   {">=", SB_BRICK_TERM_GREATER_EQUAL, 3},
    {">", SB_BRICK_TERM_GREATER, 3},     {"+", SB_BRICK_TERM_ADD, 4},    {"-", SB_BRICK_TERM_SUBTRACT, 4},
    {"*", SB_BRICK_TERM_MULTIPLY, 5},    {"/", SB_BRICK_TERM_DIVIDE, 5}, {"%", SB_BRICK_TERM_REMAINDER, 5},
    {"not", SB_BRICK_TERM_NOT, 0},       {"!", SB_BRICK_TERM_NOT, 0},
};

typedef struct parser {
    sb_bricks_builder *b;
    uint32_t object;
    const sb_map *sensors;
    sb_str rest;
    sb_brick_expression terms;
    uint32_t waiting;    // the depth of the operand stack
    const char *problem; // the first error
} parser;

static void fail(parser *p, const char *problem) {
    if (!p->problem)
        p->problem = problem;
}

static void emit(parser *p, sb_brick_term term) {
    SB_PUSH(p->b->arena, &p->terms, term);
    p->waiting += 1 - sb_brick_term_operands(term.code);
    if (p->waiting > SB_LIMIT_BRICKS_OPERANDS)
        fail(p, "it is nested too deeply (SB_LIMIT_BRICKS_OPERANDS)");
}

static void skip(parser *p, size_t count) {
    p->rest = sb_str_trim(sb_str_skip(p->rest, count));
}

static bool takes(parser *p, char c) {
    bool found = p->rest.size && p->rest.at[0] == c;
    skip(p, found);
    return found;
}

static sb_str next_name(const parser *p) {
    size_t size = 0;
    for (; size < p->rest.size; size++) {
        char c = p->rest.at[size];
        if (!sb_is_letter(c) && !(size && (sb_is_digit(c) || c == '_' || c == '.')))
            break;
    }
    return sb_str_first(p->rest, size);
}

static const operator_row *next_operator(const parser *p) {
    sb_str name = next_name(p);
    for (const operator_row *row = operators; row < operators + SB_COUNT(operators); row++)
        if (name.size ? sb_str_is_nocase(name, row->text) : sb_str_starts_nocase(p->rest, row->text))
            return row;
    return NULL;
}

// SB_BRICK_TERM_LITERAL if the operator cannot stand before an operand.
static sb_brick_term_code as_prefix(const operator_row *row) {
    sb_brick_term_code code = row ? row->code : SB_BRICK_TERM_LITERAL;
    return code == SB_BRICK_TERM_ADD        ? SB_BRICK_TERM_PLUS
           : code == SB_BRICK_TERM_SUBTRACT ? SB_BRICK_TERM_MINUS
           : code == SB_BRICK_TERM_NOT      ? code
                                            : SB_BRICK_TERM_LITERAL;
}

static void parse(parser *p, uint32_t priority, uint32_t nesting);

static void parse_string(parser *p) {
    sb_writer text = {.arena = p->b->arena};
    size_t i = 1;
    for (; i < p->rest.size && p->rest.at[i] != '"'; i++) {
        bool newline = p->rest.at[i] == '\\' && i + 1 < p->rest.size && p->rest.at[i + 1] == 'n';
        sb_put_u8(&text, newline ? '\n' : (uint8_t)p->rest.at[i]);
        i += newline;
    }
    if (i == p->rest.size)
        fail(p, "a text has no closing quote");
    skip(p, i + 1);
    emit(p, (sb_brick_term){.literal = {.type = SB_BRICK_VALUE_STRING, .text = sb_writer_text(&text)}});
}

static void parse_number(parser *p) {
    double number = 0;
    int64_t integer;
    size_t size = sb_number_scan(p->rest, &number);
    if (!size)
        fail(p, p->rest.size ? sb_sprintf(p->b->arena, "'%.*s' is no value", SB_FMT(p->rest)) : "a value is missing");
    bool whole = sb_integer_scan(p->rest, &integer) == size;
    skip(p, size);
    emit(p, (sb_brick_term){.literal = {whole ? SB_BRICK_VALUE_INT : SB_BRICK_VALUE_FLOAT, number}});
}

static void parse_if(parser *p, uint32_t nesting) {
    bool opened = takes(p, '(');
    parse(p, 1, nesting);
    if (!opened || !takes(p, ','))
        fail(p, "the form is if(condition, value, otherwise)");
    parse(p, 1, nesting);
    if (takes(p, ','))
        parse(p, 1, nesting);
    else
        emit(p, (sb_brick_term){.literal.type = SB_BRICK_VALUE_NONE});
    takes(p, ')');
    emit(p, (sb_brick_term){.code = SB_BRICK_TERM_IF});
}

static void parse_name(parser *p, sb_str name, uint32_t nesting) {
    skip(p, name.size);
    uint32_t sensor = p->sensors ? sb_map_get(p->sensors, name) : SB_NONE;
    uint32_t property = sb_brick_find(p->b, p->object, SB_BRICK_PROPERTIES, name);
    if (sb_str_is_nocase(name, "true") || sb_str_is_nocase(name, "false"))
        emit(p, (sb_brick_term){.literal = {SB_BRICK_VALUE_BOOL, sb_str_is_nocase(name, "true")}});
    else if (sb_str_is_nocase(name, "if"))
        parse_if(p, nesting);
    else if (sensor != SB_NONE)
        emit(p, (sb_brick_term){.code = SB_BRICK_TERM_SENSOR, .index = sensor});
    else if (property != SB_NONE)
        emit(p, (sb_brick_term){.code = SB_BRICK_TERM_PROPERTY, .index = property});
    else
        fail(p, sb_sprintf(p->b->arena, "'%.*s' is no %s", SB_FMT(name),
                           p->sensors ? "linked sensor or property" : "property"));
}

static void parse_operand(parser *p, uint32_t nesting) {
    const operator_row *row = next_operator(p);
    sb_brick_term_code prefix = as_prefix(row);
    if (row && prefix) {
        skip(p, strlen(row->text));
        sb_brick_term_code following = as_prefix(next_operator(p)); // the engine applies this one instead, if any
        parse(p, PREFIX_PRIORITY, nesting);
        emit(p, (sb_brick_term){.code = following ? following : prefix});
    } else if (takes(p, '(')) {
        parse(p, 1, nesting);
        takes(p, ')'); // the engine forgives a missing one
    } else if (next_name(p).size) {
        parse_name(p, next_name(p), nesting);
    } else if (sb_str_starts_nocase(p->rest, "\"")) {
        parse_string(p);
    } else {
        parse_number(p);
    }
}

static void parse(parser *p, uint32_t priority, uint32_t nesting) {
    if (nesting > SB_LIMIT_BRICKS_NESTING)
        fail(p, "it is nested too deeply (SB_LIMIT_BRICKS_NESTING)");
    if (p->problem)
        return;
    parse_operand(p, nesting + 1);
    for (const operator_row *row; !p->problem && (row = next_operator(p)) && row->priority >= priority;) {
        skip(p, strlen(row->text));
        parse(p, row->priority + 1, nesting + 1);
        emit(p, (sb_brick_term){.code = row->code});
    }
}

sb_brick_expression sb_build_expression(sb_bricks_builder *b, uint32_t object, const sb_map *sensors,
                                        const sb_xml *element, const char *text) {
    parser p = {.b = b, .object = object, .sensors = sensors, .rest = sb_str_trim(sb_str_of(text))};
    if (!p.rest.size)
        return p.terms;
    parse(&p, 1, 0);
    if (p.rest.size)
        fail(&p, sb_sprintf(b->arena, "'%.*s' is left over", SB_FMT(p.rest)));
    if (p.problem) {
        sb_warn(b->diags, SB_DIAG_SYNTAX, element->where, "'%.200s': the expression '%.200s' is an error, since %s",
                b->copies.at[object].prototype->name, text, p.problem);
        p.terms.count = 0;
        SB_PUSH(b->arena, &p.terms, (sb_brick_term){.literal = {.type = SB_BRICK_VALUE_ERROR, .text = p.problem}});
    }
    return p.terms;
}
