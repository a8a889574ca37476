#include "formats/maszyna/tokens.h"

#include "base/digits.h"
#include "base/text.h"
#include "base/unicode.h"
#include "formats/maszyna/install.h"

enum { SUSPICIOUS_INCLUDES = 200000 };
#define LARGEST_NUMBER 1e15 // products of a few such still fit a float

// A file that is given no parameters leaves its `(pN)` to the file that includes it.
static void push_source(sb_mz_tokens *in, const char *path, sb_str text, uint32_t first_parameter) {
    sb_mz_source source = {path,
                           text.at,
                           text.at + text.size,
                           text.at,
                           .line = 1,
                           .first_parameter = first_parameter,
                           .parameter_count = in->parameter_ends.count - first_parameter,
                           .parameters_before = first_parameter};
    if (!source.parameter_count && in->sources.count) {
        source.first_parameter = SB_LAST(in->sources).first_parameter;
        source.parameter_count = SB_LAST(in->sources).parameter_count;
    }
    SB_PUSH(in->arena, &in->sources, source);
}

static void drop_parameters(sb_mz_tokens *in, uint32_t from) {
    in->parameter_ends.count = from;
    in->parameter_text.bytes.count = from ? in->parameter_ends.at[from - 1] : 0;
}

static void pop_include(sb_mz_tokens *in) {
    drop_parameters(in, in->sources.at[--in->sources.count].parameters_before);
    sb_import_leave(in->importer);
}

bool sb_mz_open(sb_mz_tokens *in, sb_importer *importer, sb_arena *arena, const char *path,
                const char *include_folder) {
    *in = (sb_mz_tokens){
        .token = SB_STR(""),
        .where = sb_in_file(path),
        .importer = importer,
        .arena = arena,
        .include_folder = include_folder,
        .statement = "a statement",
        .parameter_text.arena = arena,
        .unquoted.arena = arena,
        .replaced.arena = arena,
        .included_names = {.arena = arena, .ignore_case = true},
    };
    sb_str text;
    if (!sb_import_text_in(importer, arena, path, SB_MZ_CODE_PAGE, &text))
        return false;
    push_source(in, path, text, 0);
    return true;
}

static void push_parameter(sb_mz_tokens *in, sb_str value) {
    sb_put_str(&in->parameter_text, value);
    SB_PUSH(in->arena, &in->parameter_ends, in->parameter_text.bytes.count);
}

void sb_mz_add_parameter(sb_mz_tokens *in, sb_str value) {
    push_parameter(in, value);
    in->sources.at[0].parameter_count++;
}

static bool stop(sb_mz_tokens *in) {
    while (in->sources.count > 1)
        pop_include(in);
    in->failed = true;
    in->token = SB_STR("");
    return false;
}

bool sb_mz_fail(sb_mz_tokens *in, sb_code code, const char *format, ...) {
    if (in->failed)
        return false;
    va_list args;
    va_start(args, format);
    const char *message = sb_vsprintf(in->arena, format, args);
    va_end(args);
    stop(in); // first, so that the fault counts against the opened file, not only its include
    return sb_import_refuse(in->importer, code, in->where, "%s", message);
}

// ---- Scanning

static bool is_separator(char c) {
    return (uint8_t)c <= ' ' || c == ';';
}

static bool starts_comment(const char *at, const char *end) {
    return *at == '/' && end - at > 1 && (at[1] == '/' || at[1] == '*');
}

// Steps over one byte, counting lines. A CR ends a line only if no LF follows.
static const char *step(sb_mz_source *source, const char *at) {
    char c = *at++;
    if (c == '\n' || (c == '\r' && (at == source->end || (*at != '\n' && *at != '\r')))) {
        source->line++;
        source->line_start = at;
    }
    return at;
}

static const char *line_end(const char *at, const char *end) {
    while (at < end && *at != '\n' && *at != '\r')
        at++;
    return at;
}

static const char *skip_comment(sb_mz_source *source, const char *at) {
    const char *end = source->end;
    if (at[1] == '/')
        return line_end(at, end);
    for (at += 2; at < end; at = step(source, at))
        if (*at == '*' && end - at > 1 && at[1] == '/')
            return at + 2;
    return at;
}

// A token with quoted runs in it, which keep their separators and lose their quotes and escapes.
static void scan_quoted(sb_mz_tokens *in, sb_mz_source *source, const char *at) {
    bool quoted = false;
    in->unquoted.bytes.count = 0;
    for (; at < source->end && (quoted || !(is_separator(*at) || starts_comment(at, source->end)));
         at = step(source, at)) {
        if (*at == '"') {
            quoted = !quoted;
            continue;
        }
        at += quoted && *at == '\\' && source->end - at > 1;
        sb_put_u8(&in->unquoted, (uint8_t)*at);
    }
    if (quoted)
        sb_warn(in->importer->diags, SB_DIAG_SYNTAX, in->where, "this quote is never closed");
    source->at = at;
    in->token = sb_str_of_bytes(in->unquoted.bytes);
}

// The length of the `(pN)` that `text` starts with, or 0.
static size_t scan_parameter(sb_str text, int64_t *number) {
    if (text.size < 4 || !sb_str_starts_nocase(text, "(p") || !sb_is_digit(text.at[2]))
        return 0;
    size_t end = 2 + sb_integer_scan(sb_str_skip(text, 2), number);
    return end > 2 && end < text.size && text.at[end] == ')' ? end + 1 : 0;
}

static sb_str parameter(sb_mz_tokens *in, const sb_mz_source *source, int64_t number) {
    if (number < 1 || number > source->parameter_count)
        return SB_STR("none");
    uint32_t index = source->first_parameter + (uint32_t)number - 1;
    if (index < in->sources.at[0].parameter_count)
        in->used_parameters |= 1U << index;
    sb_str all = sb_str_of_bytes(in->parameter_text.bytes);
    return sb_str_skip(sb_str_first(all, in->parameter_ends.at[index]), index ? in->parameter_ends.at[index - 1] : 0);
}

static bool replace_parameters(sb_mz_tokens *in, const sb_mz_source *source) {
    in->replaced.bytes.count = 0;
    for (sb_str rest = in->token; rest.size;) {
        int64_t number = 0;
        size_t size = scan_parameter(rest, &number);
        sb_put_str(&in->replaced, size ? parameter(in, source, number) : sb_str_first(rest, 1));
        rest = sb_str_skip(rest, SB_MAX(size, 1));
        if (in->replaced.bytes.count > SB_LIMIT_PARAMETER_BYTES)
            return sb_mz_fail(in, SB_DIAG_LIMIT,
                              "parameters make this word longer than %u bytes (SB_LIMIT_PARAMETER_BYTES)",
                              SB_LIMIT_PARAMETER_BYTES);
    }
    in->expanded_bytes += in->replaced.bytes.count;
    in->token = sb_str_of_bytes(in->replaced.bytes);
    return true;
}

// The next token of the innermost file. Most are slices of its text.
static bool scan(sb_mz_tokens *in) {
    sb_mz_source *source = &SB_LAST(in->sources);
    const char *at = source->at, *end = source->end;
    while (at < end && (is_separator(*at) || starts_comment(at, end)))
        at = *at == '/' ? skip_comment(source, at) : step(source, at);
    source->at = at;
    if (at == end)
        return false;

    const char *start = at;
    in->where = (sb_location){source->path, source->line, (uint32_t)(at - source->line_start) + 1};
    while (at < end && !is_separator(*at) && *at != '"' && !starts_comment(at, end))
        at++;
    source->at = at;
    in->token = sb_str_between(start, at);
    if (in->hash_ends_line && memchr(start, '#', in->token.size))
        source->at = line_end(at, end);
    else if (at < end && *at == '"')
        scan_quoted(in, source, start);
    return !source->parameter_count || !memchr(in->token.at, '(', in->token.size) || replace_parameters(in, source);
}

// ---- Includes

static sb_mz_included find_included(sb_mz_tokens *in, sb_str name, sb_location where) {
    uint32_t index = sb_map_get(&in->included_names, name);
    if (index == SB_NONE) {
        sb_mz_included file = {.path = sb_files_find(in->importer->files, in->include_folder, name)};
        if (file.path && sb_import_enter(in->importer, file.path, where)) {
            file.readable = sb_import_text_in(in->importer, in->arena, file.path, SB_MZ_CODE_PAGE, &file.text);
            sb_import_leave(in->importer);
        } else if (file.path) {
            stop(in);
        }
        index = SB_PUSH(in->arena, &in->included, file);
        sb_map_put(&in->included_names, name, index);
    }
    if (!in->included.at[index].path)
        sb_warn_once(in->importer->diags, SB_DIAG_MISSING_FILE, where, "cannot find the include '%s'; it is left out",
                     sb_mz_name(in, in->arena));
    return in->included.at[index];
}

static bool is_include(const sb_mz_tokens *in) {
    return in->token.size == strlen("include") && sb_mz_is(in, "include");
}

// Counts the includes that a file leads to, up to just past the limit. Each file is scanned once, and none is expanded.
static uint32_t forecast(const sb_mz_tokens *in, sb_map *known, const char *path, unsigned depth) {
    if (sb_map_get(known, sb_str_of(path)) != SB_NONE)
        return sb_map_get(known, sb_str_of(path));
    sb_map_put(known, sb_str_of(path), 0); // a cycle is reported when it is met
    sb_mz_tokens file;
    uint32_t count = 0;
    sb_arena *scratch = sb_arena_child(in->arena);
    bool readable = depth < SB_LIMIT_INCLUDE_DEPTH && sb_mz_open(&file, in->importer, scratch, path, NULL);
    while (readable && count <= SB_LIMIT_NODES && scan(&file)) {
        if (!is_include(&file) || !scan(&file))
            continue;
        uint32_t index = sb_map_get(&in->included_names, file.token);
        const char *named = index != SB_NONE ? in->included.at[index].path
                                             : sb_files_find(in->importer->files, in->include_folder, file.token);
        count += 1 + (named ? forecast(in, known, named, depth + 1) : 0);
    }
    sb_arena_free(scratch);
    count = SB_MIN(count, SB_LIMIT_NODES + 1);
    sb_map_put(known, sb_str_of(path), count);
    return count;
}

// Detects exponential includes early. A few files that each include the next twice would take seconds to reach the
// limit, so the total is estimated once, after many includes.
static bool is_running_away(sb_mz_tokens *in) {
    if (in->has_forecast || in->include_count < SUSPICIOUS_INCLUDES || in->sources.count == 1)
        return false;
    in->has_forecast = true;
    return forecast(in, &(sb_map){.arena = in->arena}, in->sources.at[0].path, 0) > SB_LIMIT_NODES;
}

static bool within_limits(sb_mz_tokens *in, sb_location where) {
    if (in->include_count > SB_LIMIT_NODES || is_running_away(in))
        return SB_REPORT_LIMIT(in->importer->diags, where, SB_LIMIT_NODES, "includes");
    if (in->expanded_bytes > SB_LIMIT_FILE_BYTES)
        return SB_REPORT_LIMIT(in->importer->diags, where, SB_LIMIT_FILE_BYTES, "bytes of included text");
    return true;
}

// Returns false if the file ends first. Another include also ends them, and is left to be read next: the simulator
// would take every later word of the file for a parameter.
static bool read_parameters(sb_mz_tokens *in, sb_location where) {
    while (!in->failed) {
        sb_mz_source before = SB_LAST(in->sources);
        if (!scan(in))
            break;
        if (sb_str_equal(in->token, SB_STR("end")))
            return true;
        if (sb_str_equal(in->token, SB_STR("include"))) {
            sb_warn(in->importer->diags, SB_DIAG_SYNTAX, where,
                    "this include has no 'end'; all up to the include of line %u is taken as its parameters",
                    in->where.line);
            SB_LAST(in->sources) = before;
            return true;
        }
        if (sb_str_is_nocase(sb_text_trim(in->token), "end"))
            sb_warn(in->importer->diags, SB_DIAG_SIMULATOR_DIFFERS, in->where,
                    "'%.*s' is a parameter, as in the simulator: only 'end' ends an include", SB_FMT(in->token));
        push_parameter(in, in->token);
    }
    return false;
}

// The simulator picks one of `[ a b c ]` at random, and such sets nest. This takes the first.
static sb_mz_included read_file_name(sb_mz_tokens *in, sb_location where) {
    sb_mz_included file = {0};
    bool named = false;
    for (int64_t depth = 0; !in->failed && scan(in);) {
        int step = sb_mz_is(in, "[") - sb_mz_is(in, "]");
        if (!step && !named)
            file = find_included(in, in->token, where);
        named |= !step;
        if ((depth += step) <= 0)
            break;
    }
    return file;
}

// include FILE p1 p2 ... end
static void include(sb_mz_tokens *in) {
    sb_location where = in->where;
    uint32_t first = in->parameter_ends.count;
    sb_mz_included file = read_file_name(in, where);
    if (!read_parameters(in, where)) {
        in->where = where;
        if (in->forgives_cut && !in->failed)
            sb_warn(in->importer->diags, SB_DIAG_CUT_SHORT, where,
                    "the file ends before this include's 'end', so the include is left out");
        else
            sb_mz_fail(in, SB_DIAG_CUT_SHORT, "the file ends before this include's 'end'");
        drop_parameters(in, first);
        return;
    }
    in->include_count++;
    in->expanded_bytes += file.text.size;
    if (!within_limits(in, where) || (file.readable && !sb_import_enter(in->importer, file.path, where)))
        stop(in);
    else if (file.readable)
        push_source(in, file.path, file.text, first);
    else
        drop_parameters(in, first);
}

bool sb_mz_next(sb_mz_tokens *in) {
    if (in->ahead.at && !in->failed) {
        in->token = in->ahead;
        in->ahead.at = NULL;
        return true;
    }
    in->in_triple = false;
    while (!in->failed) {
        if (scan(in)) {
            if (!is_include(in))
                return true;
            include(in);
        } else if (in->sources.count > 1) {
            pop_include(in);
        } else {
            break;
        }
    }
    in->token = SB_STR("");
    return false;
}

// ---- Values

bool sb_mz_need(sb_mz_tokens *in) {
    if (sb_mz_next(in))
        return true;
    in->where = in->statement_where;
    if (!in->forgives_cut || in->failed)
        return sb_mz_fail(in, SB_DIAG_CUT_SHORT, "the file ends inside %s that starts here", in->statement);
    sb_warn(in->importer->diags, SB_DIAG_CUT_SHORT, in->where,
            "the file ends inside %s that starts here, which is left out", in->statement);
    in->was_cut = true;
    stop(in);
    return false;
}

bool sb_mz_until(sb_mz_tokens *in, const char *end) {
    if (sb_mz_next(in))
        return !sb_mz_is(in, end);
    if (!in->forgives_cut || in->failed || !sb_str_starts_nocase(sb_str_of(end), "end"))
        return sb_mz_need(in);
    sb_warn(in->importer->diags, SB_DIAG_CUT_SHORT, in->statement_where,
            "the file ends before the '%s' of %s that starts here", end, in->statement);
    in->token = sb_str_of(end);
    return false;
}

bool sb_mz_accept(sb_mz_tokens *in, const char *word) {
    if (sb_mz_until(in, word))
        sb_mz_unread(in, 0);
    return sb_mz_is(in, word);
}

void sb_mz_check_spelling(const sb_mz_tokens *in) {
    if (sb_first_look_alike(in->token).character)
        sb_warn(in->importer->diags, SB_DIAG_SIMULATOR_DIFFERS, in->where,
                "'%.*s' does not mean to the simulator what it seems to", SB_FMT(in->token));
}

// Handles a token where a number should be. A closing word stays unread, and could stand in for as many numbers as a
// count in the file asks for, so those are limited.
static double not_a_number(sb_mz_tokens *in) {
    enum { MOST_MISSING = 256 };
    sb_diags *diags = in->importer->diags;
    bool closes = sb_str_starts_nocase(in->token, "end");
    if (sb_str_ends_nocase(in->token, ":") || (closes && ++in->numbers_missing > MOST_MISSING)) {
        sb_mz_fail(in, SB_DIAG_BAD_NUMBER, "expected a number, not '%.*s'", SB_FMT(in->token));
    } else if (closes) {
        sb_warn(diags, SB_DIAG_MISSING_ARGUMENT, in->where, "a number is missing before '%.*s'; 0 is used",
                SB_FMT(in->token));
        sb_mz_unread(in, 0);
    } else if (memchr(in->token.at, '(', in->token.size) && in->sources.count == 1) {
        sb_warn_once(diags, SB_DIAG_MISSING_ARGUMENT, in->where,
                     "this file takes parameters, which the option 'parameters' can give; numbers among them are 0");
    } else {
        sb_warn_once(diags, SB_DIAG_BAD_NUMBER, in->where, "'%.*s' is not a usable number; 0 is used",
                     SB_FMT(in->token));
    }
    return 0;
}

// Old sceneries write a vector as x,y,z. A lone comma between digits is more likely a decimal comma.
static void after_comma(sb_mz_tokens *in, size_t comma) {
    sb_str rest = sb_str_skip(in->token, comma + 1);
    if (in->in_triple || memchr(rest.at, ',', rest.size) || memchr(in->token.at, '.', in->token.size)) {
        sb_mz_unread(in, comma + 1);
        in->in_triple = true;
    } else {
        sb_warn(in->importer->diags, SB_DIAG_SEPARATOR, in->where,
                "'%.*s' is read as %.*s, as the simulator does: the decimal mark is a point", SB_FMT(in->token),
                SB_FMT(sb_str_first(in->token, comma)));
    }
}

static double any_number(sb_mz_tokens *in) {
    if (!sb_mz_need(in))
        return 0;
    double value = 0;
    size_t size = sb_number_scan(in->token, &value);
    if (!size || fabs(value) > LARGEST_NUMBER)
        return not_a_number(in);
    if (size + 1 < in->token.size && in->token.at[size] == ',')
        after_comma(in, size);
    else if (size < in->token.size)
        sb_mz_check_spelling(in);
    return value;
}

// The fast path for geometry: reads numbers as long as they are plain and separated only by blanks. Returns how many.
static size_t plain_numbers(sb_mz_tokens *in, double *values, size_t count) {
    if (in->failed || in->ahead.at)
        return 0;
    sb_mz_source *source = &SB_LAST(in->sources);
    const char *at = source->at, *line_start = source->line_start;
    uint32_t line = source->line;
    size_t done = 0;
    while (done < count && source->end - at >= SB_DIGITS_WINDOW) {
        const char *end;
        if (*at == ' ' || *at == '\t' || (*at == '\r' && at[1] == '\n')) {
            at++;
        } else if (*at == '\n') {
            line++;
            line_start = ++at;
        } else if ((end = sb_digits_decimal(at, &values[done])) && is_separator(*end)) {
            in->token = sb_str_between(at, end);
            in->where = (sb_location){source->path, line, (uint32_t)(at - line_start) + 1};
            in->in_triple = false;
            at = end + (*end == ' ');
            done++;
        } else {
            break;
        }
    }
    source->at = at;
    source->line = line;
    source->line_start = line_start;
    return done;
}

void sb_mz_read_numbers(sb_mz_tokens *in, double *values, size_t count) {
    for (size_t done = 0; (done += plain_numbers(in, values + done, count - done)) < count;)
        values[done++] = any_number(in);
}

double sb_mz_number(sb_mz_tokens *in) {
    double value;
    sb_mz_read_numbers(in, &value, 1);
    return value;
}

sb_vec3 sb_mz_vector(sb_mz_tokens *in) {
    double v[3];
    sb_mz_read_numbers(in, v, SB_COUNT(v));
    return (sb_vec3){v[0], v[1], v[2]};
}

bool sb_mz_boolean(sb_mz_tokens *in) {
    return sb_mz_need(in) && (sb_mz_is(in, "true") || sb_mz_is(in, "yes") || sb_mz_is(in, "1"));
}

char *sb_mz_text(const sb_mz_tokens *in, sb_arena *arena) {
    return sb_utf8_repair(arena, in->token);
}

char *sb_mz_name(const sb_mz_tokens *in, sb_arena *arena) {
    char *name = sb_mz_text(in, arena);
    for (char *c = name; *c; c++)
        *c = sb_lower(*c);
    return name;
}
