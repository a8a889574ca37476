// Recursive descent, one level of precedence at a time, straight into post-order.
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "builder/formula_words.h"

typedef struct parser {
    sb_builder *builder;
    const sb_dialect *dialect;
    sb_str text, rest;
    sb_diags *diags;
    sb_severity severity;
    sb_location where;
    sb_formula out;
    uint32_t nesting;
    uint32_t waiting;       // operands on the evaluator's stack
    const char *time_end;   // where the latest bare `time` ended
    const char *clock_from; // where a time of day may stand
} parser;

// ---- Reporting

static sb_location locate(const parser *p, const char *at) {
    sb_location where = p->where;
    if (where.line)
        where.column += (uint32_t)(at - p->text.at);
    return where;
}

SB_PRINTF(3, 4) static bool fault(parser *p, const char *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_vreport(p->diags, p->severity, SB_DIAG_BAD_FORMULA, locate(p, at), format, args);
    va_end(args);
    return false;
}

static bool too_deep(parser *p) {
    return SB_REPORT_LIMIT(p->diags, locate(p, p->rest.at), SB_LIMIT_FORMULA_NESTING, "levels in a formula");
}

static void report_quirk(parser *p, const char *at, sb_quirk quirk) {
    if (p->dialect->quirks[quirk])
        sb_warn(p->diags, SB_DIAG_SIMULATOR_DIFFERS, locate(p, at), "%s", p->dialect->quirks[quirk]);
}

static bool expected(parser *p, const char *what) {
    static const struct {
        const char *found, *advice;
    } slips[] = {
        {"=>", "write '>='"},
        {"=<", "write '<='"},
        {"=", "equality is '=='"},
        {"%", "use Mod[a, b]"},
        {"&", "'and' is a single '&'"},
        {"|", "'or' is a single '|'"},
        {":", "a time of day must follow 'time' and an operator, as in time > 10:3015"},
        {"-", "put a negative operand in parentheses"},
    };
    if (!p->rest.size)
        return fault(p, p->rest.at, "the formula ends where %s should be", what);
    for (size_t i = 0; i < SB_COUNT(slips); i++)
        if (sb_str_starts_nocase(p->rest, slips[i].found))
            return fault(p, p->rest.at, "expected %s, not '%s'; %s", what, slips[i].found, slips[i].advice);
    return fault(p, p->rest.at, "expected %s, not '%.*s'", what, SB_FMT(sb_str_first(p->rest, 20)));
}

// ---- Tokens in, operations out

// Takes `count` bytes and the blanks after them.
static sb_str take(parser *p, size_t count) {
    sb_str taken = sb_str_first(p->rest, count);
    do
        p->rest = sb_str_skip(p->rest, count);
    while ((count = sb_text_blank(p->rest)));
    return taken;
}

static bool is_next(const parser *p, char c) {
    return p->rest.size && p->rest.at[0] == c;
}

static bool accept(parser *p, char c) {
    return is_next(p, c) && take(p, 1).size;
}

// Takes what stands between two operands. If the first was a bare `time`, the second may be a time of day.
static void take_separator(parser *p, size_t count) {
    bool follows_time = p->rest.at == p->time_end;
    take(p, count);
    p->clock_from = follows_time ? p->rest.at : NULL;
}

static bool accept_comma(parser *p) {
    if (!is_next(p, ','))
        return false;
    take_separator(p, 1);
    return true;
}

static bool emit(parser *p, sb_op op) {
    SB_PUSH(p->builder->arena, &p->out, op);
    p->waiting = p->waiting - sb_op_operands(op.code) + 1;
    return p->waiting <= SB_FORMULA_STACK || too_deep(p);
}

static bool emit_code(parser *p, sb_opcode code) {
    if (code != SB_OP_NEGATE || SB_LAST(p->out).code != SB_OP_NUMBER)
        return emit(p, (sb_op){.code = code});
    SB_LAST(p->out).number = -SB_LAST(p->out).number;
    return true;
}

static bool emit_number(parser *p, double number) {
    return emit(p, (sb_op){.code = SB_OP_NUMBER, .number = number});
}

// If the operand that began at `first` is constant, removes it from the formula and gives its value.
static bool take_constant(parser *p, uint32_t first, double *value) {
    sb_formula operand = sb_formula_part(&p->out, first, p->out.count - 1);
    SB_EACH (const sb_op, op, operand)
        if (op->code != SB_OP_NUMBER && !sb_op_is_pure(op->code))
            return false;
    *value = sb_formula_eval(&operand, &(sb_scope){0});
    p->out.count = first;
    p->waiting--;
    return true;
}

static bool parse_level(parser *p, sb_level level);

static bool parse_nested(parser *p, sb_level level) {
    bool parsed = ++p->nesting <= SB_LIMIT_FORMULA_NESTING ? parse_level(p, level) : too_deep(p);
    p->nesting--;
    return parsed;
}

// ---- Numbers

static size_t count_digits(sb_str text) {
    size_t count = 0;
    while (count < text.size && sb_is_digit(text.at[count]))
        count++;
    return count;
}

// h:m, h:mm or h:mmss.
static bool parse_time_of_day(parser *p, size_t hour_digits) {
    sb_str after = sb_str_skip(p->rest, hour_digits + 1);
    after = sb_str_first(after, count_digits(after));
    double hours = 0, minutes = 0, seconds = 0;
    if (!after.size || after.size > 4 || !sb_number_scan(sb_str_first(p->rest, SB_MIN(hour_digits, 9)), &hours))
        return fault(p, p->rest.at, "a time of day is written h:mm or h:mmss");
    sb_number_scan(sb_str_first(after, 2), &minutes);
    sb_number_scan(sb_str_skip(after, 2), &seconds);
    take(p, hour_digits + 1 + after.size);
    return emit_number(p, hours * 3600 + minutes * 60 + seconds);
}

static bool parse_number(parser *p) {
    size_t digits = count_digits(p->rest);
    if (digits && sb_str_starts_nocase(sb_str_skip(p->rest, digits), ":") &&
        (p->rest.at == p->clock_from || !p->dialect->strict))
        return parse_time_of_day(p, digits);

    double number;
    sb_str text = take(p, sb_number_scan(p->rest, &number));
    if (!text.size)
        return expected(p, "a finite number");
    const char *refusal = p->dialect->quirks[SB_QUIRK_SIGNED_EXPONENT];
    if (refusal && (memchr(text.at, '-', text.size) || memchr(text.at, '+', text.size)))
        return fault(p, text.at, "%s; write '%.*s' out in full", refusal, SB_FMT(text));
    return emit_number(p, number);
}

// ---- Functions

static bool open_arguments(parser *p, sb_str name) {
    return accept(p, '[') || fault(p, name.at, "'%.*s' takes its arguments in square brackets", SB_FMT(name));
}

static bool close_arguments(parser *p) {
    return accept(p, ']') || expected(p, "']'");
}

static bool parse_arguments(parser *p, sb_str name, uint32_t wanted) {
    if (!open_arguments(p, name))
        return false;
    uint32_t count = 0;
    for (bool more = !is_next(p, ']'); more; more = accept_comma(p), count++)
        if (!parse_nested(p, SB_LEVEL_OR))
            return false;
    return close_arguments(p) && (count == wanted || fault(p, name.at, "'%.*s' takes %u argument%s, not %u",
                                                           SB_FMT(name), wanted, wanted == 1 ? "" : "s", count));
}

static bool parse_variadic(parser *p, sb_str name, const sb_word *word) {
    if (!open_arguments(p, name))
        return false;
    uint32_t count = 0, waiting = p->waiting;
    for (bool more = !is_next(p, ']'); more; more = accept_comma(p), count++)
        if (!parse_nested(p, SB_LEVEL_OR) || (count && word->code != SB_OP_POWER && !emit_code(p, word->code)))
            return false;
    while (p->waiting > waiting + 1) // powers are right-associative
        emit_code(p, word->code);
    if (!close_arguments(p))
        return false;

    if (count < 2 && isnan(word->of_none))
        return fault(p, name.at, "'%.*s' needs two arguments or more", SB_FMT(name));
    if (count > 2 && isnan(word->of_none))
        report_quirk(p, name.at, SB_QUIRK_MANY_EXTREMES);
    if (count > 2 && word->code >= SB_OP_AND)
        report_quirk(p, name.at, SB_QUIRK_MANY_TRUTHS);
    return count || emit_number(p, word->of_none);
}

static bool parse_bound(parser *p, bool whole) {
    uint32_t first = p->out.count;
    double bound;
    if (!parse_nested(p, SB_LEVEL_OR))
        return false;
    if (take_constant(p, first, &bound))
        return emit_number(p, whole ? trunc(bound) : bound);
    return !whole || emit_code(p, SB_OP_FLOOR);
}

static bool parse_random(parser *p, sb_str name, bool whole) {
    if (!open_arguments(p, name) || !parse_bound(p, whole) || !(accept(p, ',') || expected(p, "','")) ||
        !parse_bound(p, whole))
        return false;
    sb_op draw = {.code = SB_OP_RANDOM};
    if (accept(p, ',')) {
        if (!accept(p, '1'))
            return expected(p, "1, for a number that is drawn once");
        draw = (sb_op){.code = SB_OP_RANDOM_ONCE, .index = p->builder->random_sites++};
    }
    return close_arguments(p) && emit(p, draw) && (!whole || emit_code(p, SB_OP_FLOOR));
}

static bool parse_curve(parser *p, sb_str name) {
    uint32_t first = p->out.count;
    double curve;
    if (!open_arguments(p, name) || !parse_nested(p, SB_LEVEL_OR))
        return false;
    if (!take_constant(p, first, &curve) || curve < 0 || curve >= p->builder->asset.curves.count)
        return fault(p, name.at, "there is no such curve");
    return (accept(p, ',') || expected(p, "','")) && parse_nested(p, SB_LEVEL_OR) && close_arguments(p) &&
           emit(p, (sb_op){.code = SB_OP_CURVE, .index = (uint32_t)curve});
}

static bool parse_word(parser *p, sb_str name, const sb_word *word) {
    if (word->variadic)
        return parse_variadic(p, name, word);
    if (word->code == SB_OP_RANDOM)
        return parse_random(p, name, false);
    if (word->code == SB_OP_CURVE)
        return parse_curve(p, name);
    if (word->code == SB_OP_TIME)
        p->time_end = p->rest.at;
    uint32_t operands = sb_op_operands(word->code);
    return (!operands || parse_arguments(p, name, operands)) && emit_code(p, word->code);
}

// ---- Names

static bool parse_variable(parser *p, sb_str name, const char *at) {
    const char *problem = NULL;
    bool indexed = accept(p, '[');
    uint32_t signal = p->dialect->variable(p->builder, name, indexed, &problem);
    if (signal == SB_NONE)
        return fault(p, at, "%s", problem ? problem : "unknown name");
    if (!indexed) {
        if (sb_str_is_nocase(name, "cars") && is_next(p, '<') && !sb_str_starts_nocase(p->rest, "<=")) {
            sb_str other = sb_str_trim(sb_str_skip(p->rest, 1));
            if (other.size && !sb_is_digit(other.at[0]) && other.at[0] != '.')
                report_quirk(p, at, SB_QUIRK_CARS_LESS);
        }
        return emit(p, (sb_op){.code = SB_OP_SIGNAL, .index = signal});
    }

    uint32_t first = p->out.count;
    double index;
    if (!parse_nested(p, SB_LEVEL_OR) || !close_arguments(p))
        return false;
    if (take_constant(p, first, &index))
        return emit(p, (sb_op){.code = SB_OP_SIGNAL, .index = sb_member(p->builder, signal, sb_member_index(index))});
    return emit(p, (sb_op){.code = SB_OP_MEMBER, .index = signal});
}

// Parses a quoted name. Inside the quotes, two of them stand for one.
static bool parse_quoted(parser *p) {
    const char *at = p->rest.at;
    sb_writer name = {.arena = p->builder->arena};
    do {
        sb_str run;
        p->rest = sb_str_skip(p->rest, 1);
        if (!sb_str_cut(&p->rest, '\'', &run))
            return fault(p, at, "this quote is never closed");
        sb_put(&name, run.at, run.size + is_next(p, '\''));
    } while (is_next(p, '\''));
    take(p, 0);
    return parse_variable(p, sb_str_of_bytes(name.bytes), at);
}

static bool parse_shorthand(parser *p, const char *text) {
    sb_formula meaning = sb_formula_of(p->builder, "%s", text);
    SB_EACH (const sb_op, op, meaning)
        if (!emit(p, *op))
            return false;
    return true;
}

// A name is read by whole characters, so that it ends at a no-break or ideographic space.
static bool parse_name(parser *p) {
    sb_str rest = p->rest;
    while (rest.size && sb_is_name_byte(*rest.at, rest.size == p->rest.size) && !sb_text_blank(rest))
        sb_utf8_take(&rest);
    sb_str name = take(p, p->rest.size - rest.size);
    const sb_word *word = sb_word_named(name);
    if (word && !(word->ours && p->dialect->strict))
        return parse_word(p, name, word);
    if (sb_shorthand(name))
        return parse_shorthand(p, sb_shorthand(name));
    if (sb_str_is_nocase(name, "reciprocal"))
        return emit_number(p, 1) && parse_arguments(p, name, 1) && emit_code(p, SB_OP_DIVIDE);
    if (sb_str_is_nocase(name, "randomInt"))
        return parse_random(p, name, true);
    return parse_variable(p, name, name.at);
}

// ---- Operators

static bool parse_operand(parser *p) {
    const char *at = p->rest.at;
    char next = (char)(p->rest.size ? *at : '\0');
    if (accept(p, '('))
        return parse_nested(p, SB_LEVEL_OR) && (accept(p, ')') || expected(p, "')'"));
    if (sb_is_digit(next) || next == '.')
        return parse_number(p);
    if (sb_is_name_byte(next, true))
        return parse_name(p);
    if (next == '!') {
        report_quirk(p, at, SB_QUIRK_INNER_NOT);
        return parse_nested(p, SB_LEVEL_NOT);
    }
    if (!p->dialect->strict && next == '\'')
        return parse_quoted(p);
    if (!p->dialect->strict && (accept(p, '-') || accept(p, '+')))
        return parse_nested(p, SB_LEVEL_OPERAND) && (next == '+' || emit_code(p, SB_OP_NEGATE));
    return expected(p, "a number, a name or '('");
}

static const sb_operator *accept_operator(parser *p, sb_level level) {
    const sb_operator *op = sb_operators;
    while (op->symbol && !(is_next(p, op->symbol[0]) && sb_str_starts_nocase(p->rest, op->symbol)))
        op++;
    if (!op->symbol || op->level != level)
        return NULL;
    take_separator(p, strlen(op->symbol));
    return op;
}

static bool parse_not(parser *p) {
    if (!accept(p, '!'))
        return parse_level(p, SB_LEVEL_COMPARE);
    if (is_next(p, '!'))
        report_quirk(p, p->rest.at, SB_QUIRK_DOUBLE_NOT);
    return parse_nested(p, SB_LEVEL_NOT) && emit_code(p, SB_OP_NOT);
}

static bool parse_level(parser *p, sb_level level) {
    if (level == SB_LEVEL_OPERAND)
        return parse_operand(p);
    if (level == SB_LEVEL_NOT)
        return parse_not(p);

    bool negated = level == SB_LEVEL_SUM && accept(p, '-');
    if (!parse_level(p, level + 1) || (negated && !emit_code(p, SB_OP_NEGATE)))
        return false;

    // A right-associative level has one operator, which is emitted only after the last operand is read.
    uint32_t pending = 0;
    sb_opcode code = SB_OP_COUNT;
    for (const sb_operator *op; (op = accept_operator(p, level));) {
        code = op->code;
        if (code == SB_OP_DIVIDE && pending == 1)
            sb_warn(p->diags, SB_DIAG_SIMULATOR_DIFFERS, locate(p, p->rest.at),
                    "a/b/c means a/(b/c), as in OpenBVE; add parentheses to say which is meant");
        if (!parse_level(p, level + 1))
            return false;
        if (sb_level_groups_left(level))
            emit_code(p, code);
        else
            pending++;
    }
    while (pending--)
        emit_code(p, code);
    return true;
}

// ---- Entries

sb_formula sb_formula_parse(sb_builder *builder, const sb_dialect *dialect, sb_str text, sb_diags *diags,
                            sb_severity severity, sb_location where) {
    parser p = {.builder = builder,
                .dialect = dialect,
                .text = text,
                .rest = text,
                .diags = diags,
                .severity = severity,
                .where = where};
    uint32_t signals = builder->asset.signals.count;
    take(&p, 0);
    if (parse_level(&p, SB_LEVEL_OR) && (!p.rest.size || expected(&p, "an operator")))
        return (sb_formula){.at = p.out.at, .count = p.out.count};
    sb_forget_signals(builder, signals);
    return (sb_formula){0};
}

static uint32_t any_name(sb_builder *builder, sb_str name, bool indexed, const char **problem) {
    (void)indexed, (void)problem;
    return sb_input_named(builder, name);
}

const sb_dialect sb_native_dialect = {.variable = any_name};

sb_formula sb_formula_in(sb_builder *builder, const sb_dialect *dialect, const char *format, va_list args) {
    sb_str text = sb_str_of(sb_vsprintf(builder->arena, format, args));
    sb_formula formula = sb_formula_parse(builder, dialect, text, NULL, SB_ERROR, SB_NOWHERE);
    assert(formula.count);
    return formula;
}

sb_formula sb_formula_of(sb_builder *builder, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_formula formula = sb_formula_in(builder, &sb_native_dialect, format, args);
    va_end(args);
    return formula;
}
