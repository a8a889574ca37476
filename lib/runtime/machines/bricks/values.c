// Typed values and the expressions over them. Operands of the wrong type give an error value, which propagates.
#include "runtime/machines/bricks/play.h"

#include <float.h>
#include <stdio.h>

sb_brick_value sb_brick_value_of(sb_brick_value_type type, double number) {
    sb_brick_value value = {.type = type};
    if (isnan(number))
        return value;
    value.real = (float)sb_clamp(number, -FLT_MAX, FLT_MAX);
    value.integer = type == SB_BRICK_VALUE_BOOL ? number != 0 : (int64_t)sb_clamp(number, -9e18, 9e18);
    return value;
}

static void append(sb_brick_value *value, const char *text) {
    size_t used = strlen(value->text), size = SB_MIN(strlen(text), sizeof value->text - 1 - used);
    memcpy(value->text + used, text, size);
    value->text[used + size] = 0;
}

sb_brick_value sb_brick_value_of_literal(const sb_brick_literal *literal) {
    sb_brick_value value = sb_brick_value_of(literal->type, literal->number);
    append(&value, literal->text ? literal->text : "");
    return value;
}

static void fail(sb_brick_value *value, const char *why) {
    *value = sb_brick_value_of_literal(&(sb_brick_literal){.type = SB_BRICK_VALUE_ERROR, .text = why});
}

static bool is_number(const sb_brick_value *value) {
    return value->type == SB_BRICK_VALUE_INT || value->type == SB_BRICK_VALUE_FLOAT;
}

double sb_brick_value_number(const sb_brick_value *value) {
    return value->type >= SB_BRICK_VALUE_STRING  ? -1
           : value->type == SB_BRICK_VALUE_FLOAT ? value->real
                                                 : (double)value->integer;
}

const char *sb_brick_value_text(sb_brick_value *value) {
    if (value->type == SB_BRICK_VALUE_BOOL) {
        snprintf(value->text, sizeof value->text, "%s", value->integer ? "TRUE" : "FALSE");
    } else if (value->type == SB_BRICK_VALUE_INT) {
        snprintf(value->text, sizeof value->text, "%lld", (long long)value->integer);
    } else if (value->type == SB_BRICK_VALUE_FLOAT) { // "%f", without the locale's decimal mark
        double size = fabsf(value->real), whole = floor(size), millionths = rint((size - whole) * 1e6);
        snprintf(value->text, sizeof value->text, "%s%.0f.%06d", value->real < 0 ? "-" : "",
                 whole + (millionths == 1e6), (int)millionths % 1000000);
    }
    return value->text;
}

void sb_brick_value_assign(sb_brick_value *property, sb_brick_value value) {
    sb_brick_value_type type = property->type ? property->type : SB_MIN(value.type, SB_BRICK_VALUE_STRING);
    if (type == SB_BRICK_VALUE_STRING)
        sb_brick_value_text(&value);
    else if (type != value.type)
        value = sb_brick_value_of(type, sb_brick_value_number(&value));
    *property = value;
    property->type = type;
}

static void apply_prefix(sb_brick_value *a, sb_brick_term_code code) {
    if (code == SB_BRICK_TERM_NOT && (is_number(a) || a->type == SB_BRICK_VALUE_BOOL)) {
        *a = sb_brick_value_of(SB_BRICK_VALUE_BOOL, sb_brick_value_number(a) == 0);
    } else if (!is_number(a)) {
        if (a->type != SB_BRICK_VALUE_ERROR)
            fail(a, "an operator does not suit its operand");
    } else if (code == SB_BRICK_TERM_MINUS) {
        a->real = -a->real;
        a->integer = (int64_t)(0 - (uint64_t)a->integer);
    }
}

// Integers wrap round. The divisor is not 0.
static int64_t integer_result(int64_t a, sb_brick_term_code code, int64_t b) {
    switch (code) {
    case SB_BRICK_TERM_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
    case SB_BRICK_TERM_SUBTRACT: return (int64_t)((uint64_t)a - (uint64_t)b);
    case SB_BRICK_TERM_MULTIPLY: return (int64_t)((uint64_t)a * (uint64_t)b);
    case SB_BRICK_TERM_DIVIDE: return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
    default: return b == -1 ? 0 : a % b;
    }
}

static double real_result(double a, sb_brick_term_code code, double b) {
    switch (code) {
    case SB_BRICK_TERM_ADD: return a + b;
    case SB_BRICK_TERM_SUBTRACT: return a - b;
    case SB_BRICK_TERM_MULTIPLY: return a * b;
    case SB_BRICK_TERM_DIVIDE: return a / b;
    default: return fmod(a, b);
    }
}

// `order` is below, at or above 0 as the left operand is less than, equal to or greater than the right.
static sb_brick_value compared(sb_brick_term_code code, int order) {
    enum { BELOW = 1, SAME = 2, ABOVE = 4 };
    static const uint8_t accepts[] = {SAME, BELOW | ABOVE, BELOW, BELOW | SAME, ABOVE, ABOVE | SAME};
    return sb_brick_value_of(SB_BRICK_VALUE_BOOL, accepts[code - SB_BRICK_TERM_EQUAL] & (order < 0 ? BELOW
                                                                                         : order   ? ABOVE
                                                                                                   : SAME));
}

static void combine_numbers(sb_brick_value *a, sb_brick_term_code code, const sb_brick_value *b) {
    bool whole = a->type == SB_BRICK_VALUE_INT && b->type == SB_BRICK_VALUE_INT;
    float x = (float)sb_brick_value_number(a), y = (float)sb_brick_value_number(b);
    if (code < SB_BRICK_TERM_ADD)
        *a = compared(code, whole ? (a->integer > b->integer) - (a->integer < b->integer) : (x > y) - (x < y));
    else if (code >= SB_BRICK_TERM_DIVIDE && y == 0)
        fail(a, "division by zero");
    else if (whole)
        a->integer = integer_result(a->integer, code, b->integer);
    else
        *a = sb_brick_value_of(SB_BRICK_VALUE_FLOAT, real_result(x, code, y));
}

void sb_brick_value_combine(sb_brick_value *a, sb_brick_term_code code, sb_brick_value *b) {
    bool bools = a->type == SB_BRICK_VALUE_BOOL && b->type == SB_BRICK_VALUE_BOOL;
    uint32_t strings = (a->type == SB_BRICK_VALUE_STRING) + (b->type == SB_BRICK_VALUE_STRING);
    if (a->type == SB_BRICK_VALUE_ERROR)
        return;
    if (b->type == SB_BRICK_VALUE_ERROR) {
        *a = *b;
    } else if (bools && code <= SB_BRICK_TERM_AND) {
        a->integer = code == SB_BRICK_TERM_OR ? a->integer | b->integer : a->integer & b->integer;
    } else if (bools && code <= SB_BRICK_TERM_UNEQUAL) {
        *a = compared(code, a->integer != b->integer);
    } else if (is_number(a) && is_number(b) && code > SB_BRICK_TERM_AND) {
        combine_numbers(a, code, b);
    } else if (strings == 2 && code > SB_BRICK_TERM_AND && code < SB_BRICK_TERM_ADD) {
        *a = compared(code, strcmp(a->text, b->text));
    } else if (strings && code == SB_BRICK_TERM_ADD) {
        sb_brick_value_text(a);
        append(a, sb_brick_value_text(b));
        a->type = SB_BRICK_VALUE_STRING;
    } else {
        fail(a, "an operator does not suit its operands");
    }
}

static void choose(sb_brick_value *operands) {
    if (operands[0].type == SB_BRICK_VALUE_BOOL)
        operands[0] = operands[operands[0].integer ? 1 : 2];
    else if (operands[0].type != SB_BRICK_VALUE_ERROR)
        fail(operands, "the condition of an if is neither true nor false");
}

sb_brick_value sb_brick_expression_value(const sb_bricks_state *machine, const sb_brick_expression *expression) {
    sb_brick_value stack[SB_LIMIT_BRICKS_OPERANDS];
    stack[0] = (sb_brick_value){0};
    uint32_t depth = 0;
    SB_EACH (const sb_brick_term, term, *expression) {
        uint32_t operands = sb_brick_term_operands(term->code);
        sb_brick_value *top = &stack[depth - operands];
        depth += 1 - operands;
        if (term->code == SB_BRICK_TERM_LITERAL) {
            *top = sb_brick_value_of_literal(&term->literal);
        } else if (term->code == SB_BRICK_TERM_SENSOR) {
            *top = sb_brick_value_of(SB_BRICK_VALUE_BOOL, machine->sensors[term->index].state);
        } else if (term->code == SB_BRICK_TERM_PROPERTY) {
            *top = machine->properties[term->index];
            if (!top->type)
                fail(top, "a property is not there yet");
        } else if (operands == 1) {
            apply_prefix(top, term->code);
        } else if (operands == 2) {
            sb_brick_value_combine(top, term->code, top + 1);
        } else {
            choose(top);
        }
    }
    return stack[0];
}
