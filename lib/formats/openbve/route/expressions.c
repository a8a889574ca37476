// The directives of a route: $Chr, $Rnd and $Sub make text, $If leaves it out, and $Include brings in another file's.
#include "formats/openbve/route/expressions.h"

#include "base/hash.h"
#include "base/number.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/format.h"
#include "formats/openbve/common/paths.h"
#include "formats/openbve/route/cut.h"

// A file is read and cut once, however often it is included.
typedef struct source {
    sb_route_expressions expressions;
    size_t bytes;
} source;

// An $If that has not ended.
typedef struct condition {
    sb_location where;
    bool runs;    // its present branch does
    bool settled; // no later branch can
} condition;

typedef struct expander {
    sb_importer *importer;
    sb_arena *arena;
    const char *route;
    bool rw, failed;
    uint64_t random, bytes, includes;
    sb_route_expressions *out;

    SB_ARRAY(condition) conditions;
    sb_map source_numbers; // by path
    SB_ARRAY(source) sources;
    sb_map variable_numbers; // by the index of $Sub
    SB_ARRAY(sb_str) variables;
    sb_writer line; // the expression whose directives are being replaced
} expander;

// `$Name(argument)rest`
typedef struct directive {
    sb_str name, argument, rest;
    sb_location where;
} directive;

// `text` begins with a '$'. Returns false if no name and closed group follow.
static bool split_directive(sb_str text, sb_location where, directive *d) {
    size_t size = 1;
    while (size < text.size && sb_is_letter(text.at[size]))
        size++;
    sb_str name = sb_str_between(text.at + 1, text.at + size);
    while (size < text.size && sb_is_space(text.at[size]))
        size++;
    sb_str group = sb_str_skip(text, size);
    size = name.size && group.size && group.at[0] == '(' ? sb_route_group_size(group) : 0;
    if (size)
        *d = (directive){.name = name,
                         .argument = sb_text_trim((sb_str){group.at + 1, size - 2}),
                         .rest = sb_str_skip(group, size),
                         .where = where};
    return size != 0;
}

static bool read_number(const expander *e, const directive *d, sb_str text, double *number) {
    if (sb_number_parse_loose(text, number))
        return true;
    sb_warn(e->importer->diags, SB_DIAG_BAD_NUMBER, d->where, "'%.*s' in $%.*s is not a number", SB_FMT(text),
            SB_FMT(d->name));
    return false;
}

static bool read_integer(const expander *e, const directive *d, sb_str text, int32_t *integer) {
    double number = 0;
    bool read = read_number(e, d, text, &number);
    *integer = (int32_t)rint(sb_clamp(number, INT32_MIN, INT32_MAX));
    return read;
}

static bool spend_bytes(expander *e, size_t bytes, sb_location where) {
    e->bytes += bytes;
    if (e->bytes > SB_LIMIT_ROUTE_TEXT_BYTES && !e->failed)
        e->failed = !SB_REPORT_LIMIT(e->importer->diags, where, SB_LIMIT_ROUTE_TEXT_BYTES,
                                     "bytes of text once includes and $Sub are expanded");
    return !e->failed;
}

// ---- Directives that make text

static sb_str character_of(expander *e, const directive *d) {
    int32_t code;
    sb_writer out = {.arena = e->arena};
    if (!read_integer(e, d, d->argument, &code))
        return SB_STR("");
    if (code < 1 || code > 0x10FFFF || code >> 11 == 0x1B) {
        sb_warn(e->importer->diags, SB_DIAG_BAD_VALUE, d->where, "no character has the number %d", code);
        return SB_STR("");
    }
    sb_put_utf8(&out, (uint32_t)code);
    return sb_str_of_bytes(out.bytes);
}

static sb_str random_integer(expander *e, const directive *d) {
    sb_str second = d->argument, first;
    int32_t a, b;
    sb_str_cut(&second, ';', &first);
    if (!read_integer(e, d, first, &a) || !read_integer(e, d, second, &b))
        return SB_STR("");
    double low = SB_MIN(a, b), count = (double)SB_MAX(a, b) - low + 1;
    return sb_str_of(sb_sprintf(e->arena, "%d", (int32_t)(low + floor(sb_random_unit(&e->random) * count))));
}

// `$Sub(n) = text` takes the rest of the expression with it.
static sb_str substitution(expander *e, directive *d) {
    int32_t index;
    sb_str value = sb_text_trim(d->rest);
    bool assigns = value.size && value.at[0] == '=';
    d->rest = assigns ? SB_STR("") : d->rest;
    if (!read_integer(e, d, d->argument, &index))
        return SB_STR("");
    uint32_t *number = sb_map_slot(&e->variable_numbers, SB_KEY(index));
    if (assigns) {
        value = sb_text_trim(sb_str_skip(value, 1));
        *number = SB_PUSH(e->arena, &e->variables, (sb_str){sb_str_copy(e->arena, value), value.size});
    } else if (*number == SB_NONE) {
        sb_warn(e->importer->diags, SB_DIAG_UNKNOWN_NAME, d->where, "$Sub(%d) has not been set; it gives nothing",
                index);
    }
    return assigns || *number == SB_NONE ? SB_STR("") : e->variables.at[*number];
}

// Returns false if the directive is of another kind.
static bool text_of(expander *e, directive *d, sb_str *text) {
    if (sb_str_among_nocase(d->name, "Chr ChrUni ChrAscii", ' '))
        *text = character_of(e, d);
    else if (sb_str_is_nocase(d->name, "Rnd"))
        *text = random_integer(e, d);
    else if (sb_str_is_nocase(d->name, "Sub"))
        *text = substitution(e, d);
    else
        return false;
    return true;
}

// Works from right to left, so inner directives come first. The result holds until the next call.
static sb_str with_directives_replaced(expander *e, const sb_route_expression *expression) {
    sb_bytes *line = &e->line.bytes;
    line->count = 0;
    sb_put_str(&e->line, expression->text);
    for (uint32_t at = line->count; at-- > 0;) {
        directive d;
        sb_str text, tail = sb_str_skip(sb_str_of_bytes(*line), at);
        sb_location where = expression->where;
        where.column += at;
        if (tail.at[0] != '$' || !spend_bytes(e, tail.size, where) || !split_directive(tail, where, &d) ||
            !text_of(e, &d, &text) || !spend_bytes(e, text.size, where))
            continue;
        size_t rest_at = line->count - d.rest.size;
        SB_RESERVE(e->arena, line, text.size);
        memmove(line->at + at + text.size, line->at + rest_at, d.rest.size);
        memcpy(line->at + at, text.at, text.size);
        line->count = (uint32_t)(at + text.size + d.rest.size);
    }
    return sb_text_trim(sb_str_of_bytes(*line));
}

// ---- Conditions

static bool is_running(const expander *e) {
    return !e->conditions.count || SB_LAST(e->conditions).runs;
}

static bool is_true(expander *e, const sb_route_expression *expression) {
    directive d;
    double value;
    return split_directive(with_directives_replaced(e, expression), expression->where, &d) &&
           read_number(e, &d, d.argument, &value) && value != 0;
}

// Returns false if the directive is of another kind.
static bool branch(expander *e, const sb_route_expression *expression, sb_str name) {
    if (!sb_str_among_nocase(name, "If ElseIf Else EndIf", ' '))
        return false;
    if (sb_str_is_nocase(name, "If")) {
        condition opened = {.where = expression->where, .settled = !is_running(e)};
        SB_PUSH(e->arena, &e->conditions, opened);
    }
    if (!e->conditions.count) {
        sb_warn(e->importer->diags, SB_DIAG_SYNTAX, expression->where, "this $%.*s has no $If; it is ignored",
                SB_FMT(name));
    } else if (sb_str_is_nocase(name, "EndIf")) {
        e->conditions.count--;
    } else {
        condition *c = &SB_LAST(e->conditions);
        c->runs = !c->settled && (sb_str_is_nocase(name, "Else") || is_true(e, expression));
        c->settled |= c->runs;
    }
    return true;
}

// ---- Includes

static bool expand_file(expander *e, const char *path, double offset_m, sb_location where);

typedef struct choice {
    const char *path;
    double offset_m, weight;
} choice;

// Takes `file:offset; weight` off the list.
static bool take_choice(expander *e, const directive *d, sb_str *list, choice *c) {
    sb_str offset, name, weight;
    sb_str_cut(list, ';', &offset);
    sb_str_cut(list, ';', &weight);
    bool has_offset = sb_str_cut(&offset, ':', &name);
    name = sb_text_trim(name);
    *c = (choice){.path = sb_bve_find(e->importer, e->route, name), .weight = 1};
    if (!c->path)
        sb_warn(e->importer->diags, SB_DIAG_MISSING_FILE, d->where, "cannot find '%.*s'; nothing is included",
                SB_FMT(name));
    return c->path && (!has_offset || read_number(e, d, offset, &c->offset_m)) &&
           (!sb_text_trim(weight).size || read_number(e, d, weight, &c->weight));
}

// Each file takes the place of the one drawn so far with its share of the weights so far.
static void include(expander *e, const directive *d, double offset_m) {
    choice drawn = {0}, next;
    double total = 0;
    bool complete = true;
    for (sb_str list = d->argument; list.size;) {
        complete &= take_choice(e, d, &list, &next);
        total += fmax(next.weight, 0);
        if (!drawn.path || sb_random_unit(&e->random) * total < next.weight)
            drawn = next;
    }
    if (!d->argument.size)
        sb_warn(e->importer->diags, SB_DIAG_MISSING_ARGUMENT, d->where, "$Include names no file");
    if (!complete || !drawn.path)
        return;
    if (++e->includes > SB_LIMIT_ROUTE_INCLUDES) {
        e->failed = !SB_REPORT_LIMIT(e->importer->diags, d->where, SB_LIMIT_ROUTE_INCLUDES, "includes");
    } else if (sb_import_enter(e->importer, drawn.path, d->where)) {
        expand_file(e, drawn.path, offset_m + drawn.offset_m, d->where);
        sb_import_leave(e->importer);
    } else {
        e->failed = true;
    }
}

// ---- Files

static void expand_directives(expander *e, sb_route_expression expression) {
    directive d;
    bool leads = expression.text.at[0] == '$';
    if (leads && split_directive(expression.text, expression.where, &d) && branch(e, &expression, d.name))
        return;
    if (!is_running(e))
        return;
    sb_str text = with_directives_replaced(e, &expression);
    if (!text.size || text.at[0] == ';' || e->failed)
        return;
    if (text.at[0] == '$' && split_directive(text, expression.where, &d) && sb_str_is_nocase(d.name, "Include")) {
        include(e, &d, expression.offset_m);
        return;
    }
    expression.text = (sb_str){sb_str_copy(e->arena, text), text.size};
    SB_PUSH(e->arena, e->out, expression);
}

static bool load_source(expander *e, const char *path, source *loaded) {
    uint32_t number = sb_map_get(&e->source_numbers, sb_str_of(path));
    if (number < e->sources.count) {
        *loaded = e->sources.at[number];
        return true;
    }
    sb_str text;
    if (!sb_import_text(e->importer, e->arena, path, &text))
        return false;
    sb_route_dialect dialect = !e->rw ? SB_ROUTE_CSV : path == e->route ? SB_ROUTE_RW : SB_ROUTE_RW_INCLUDED;
    *loaded = (source){.bytes = text.size};
    if (text.size <= SB_LIMIT_ROUTE_TEXT_BYTES)
        loaded->expressions = sb_route_cut(e->arena, path, text, dialect);
    sb_map_put(&e->source_numbers, sb_str_of(path), SB_PUSH(e->arena, &e->sources, *loaded));
    return true;
}

// An expression counts for the memory that it takes as well, or a bomb of short ones would take gigabytes.
static bool expand_file(expander *e, const char *path, double offset_m, sb_location where) {
    source file;
    if (!load_source(e, path, &file) ||
        !spend_bytes(e, SB_MAX(file.bytes, file.expressions.count * sizeof(sb_route_expression)), where))
        return false;
    SB_RESERVE(e->arena, e->out, file.expressions.count);
    SB_EACH (const sb_route_expression, as_cut, file.expressions) {
        sb_route_expression expression = *as_cut;
        expression.offset_m = offset_m;
        if (memchr(expression.text.at, '$', expression.text.size))
            expand_directives(e, expression);
        else if (is_running(e))
            SB_PUSH(e->arena, e->out, expression);
        if (e->failed)
            return false;
    }
    return true;
}

bool sb_route_expand(sb_importer *importer, sb_arena *arena, const char *path, uint64_t seed,
                     sb_route_expressions *expressions) {
    expander e = {
        .importer = importer,
        .arena = arena,
        .route = path,
        .rw = sb_has_extension(path, "rw"),
        .random = seed,
        .out = expressions,
        .source_numbers.arena = arena,
        .variable_numbers.arena = arena,
        .line.arena = arena,
    };
    if (!expand_file(&e, path, 0, sb_in_file(path)))
        return false;
    SB_EACH (const condition, open, e.conditions)
        sb_warn(importer->diags, SB_DIAG_SYNTAX, open->where, "this $If has no $EndIf, so it lasts to the route's end");
    return true;
}
