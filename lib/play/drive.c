// Reading a drive. It is usually made in a spreadsheet, so the separator may be a semicolon or a tab (and the decimal
// mark then a comma), and there may be a title, blank rows and padding.
#include "base/encoding.h"
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "play/run.h"

#include <math.h>

// Stands in for a column's index where a cell is not one of the drive's values.
#define PASSED_OVER (SB_NONE - 1)

typedef struct parser {
    sb_arena *arena;
    sb_diags *diags;
    sb_lines lines;
    sb_drive *drive;
    char separator, decimal_mark; // the latter is NUL until a number has had one
    size_t time_cell;
    sb_indices column; // for each cell, the drive's column, PASSED_OVER, or SB_NONE if it has no name
} parser;

// A spreadsheet saves a formula that failed as #DIV/0!, #NAME? or #N/A, in its own language.
static bool is_failed_formula(sb_str cell) {
    bool exclaims = sb_str_ends_nocase(cell, "!") || sb_str_ends_nocase(cell, "?");
    return (exclaims && !memchr(cell.at, ' ', cell.size)) || sb_str_is_nocase(cell, "#N/A") ||
           sb_str_is_nocase(cell, "#NV");
}

static bool take_cell(const parser *p, sb_str *row, sb_str *cell) {
    bool more = sb_cell_take(row, p->separator, cell);
    *cell = sb_text_trim(*cell);
    return more;
}

static bool is_blank(const parser *p) {
    sb_str rest = sb_str_trim(p->lines.line), cell = {0};
    while (!cell.size && take_cell(p, &rest, &cell))
        continue;
    return !cell.size || (cell.at[0] == '#' && !is_failed_formula(cell));
}

// The header is the first line with a cell `t`.
static bool is_header(parser *p) {
    for (const char *separator = ",;\t"; *separator; separator++) {
        sb_str rest = p->lines.line, cell;
        p->separator = *separator;
        for (p->time_cell = 0; rest.size; p->time_cell++) {
            take_cell(p, &rest, &cell);
            if (sb_str_is_nocase(cell, "t"))
                return !is_blank(p);
        }
    }
    return false;
}

static bool is_for_people(sb_str name) {
    static const char *const names[] = {"note", "notes", "comment", "comments"};
    for (size_t i = 0; i < SB_COUNT(names); i++)
        if (sb_str_is_nocase(name, names[i]))
            return true;
    return false;
}

static void read_header(parser *p) {
    for (sb_str rest = p->lines.line, name; rest.size;) {
        take_cell(p, &rest, &name);
        name = sb_str_skip(name, sb_str_starts_nocase(name, "'")); // a spreadsheet's mark of text
        uint32_t column = SB_NONE;
        if (p->column.count == p->time_cell || is_for_people(name))
            column = PASSED_OVER;
        else if (name.size)
            column = SB_PUSH(p->arena, &p->drive->columns, sb_utf8_repair(p->arena, name));
        SB_PUSH(p->arena, &p->column, column);
    }
}

static bool read_number(parser *p, sb_str cell, double *value) {
    if (sb_str_is_nocase(cell, "true") || sb_str_is_nocase(cell, "false")) {
        *value = sb_str_is_nocase(cell, "true");
        return true;
    }
    char *text = sb_str_copy(p->arena, cell), *comma = strchr(text, ',');
    if (comma && p->separator != ',')
        *comma = '.';
    const char *advice = sb_is_letter(*text) ? "; a column of text must be named 'notes'"
                         : comma             ? "; write it with a decimal point and no thousands separator"
                                             : "";
    return sb_number_parse((sb_str){text, cell.size}, value) ||
           sb_fail(p->diags, SB_DIAG_BAD_NUMBER, sb_lines_at(&p->lines, cell.at), "'%.*s' is not a number%s",
                   SB_FMT(cell), advice);
}

// If both 1.200 and 0,5 occur, one of the two marks must be a thousands separator, which is refused.
static bool has_the_same_mark(parser *p, sb_str cell) {
    char mark = (char)(memchr(cell.at, '.', cell.size) ? '.' : memchr(cell.at, ',', cell.size) ? ',' : 0);
    p->decimal_mark = (char)(p->decimal_mark ? p->decimal_mark : mark);
    return !mark || mark == p->decimal_mark ||
           sb_fail(p->diags, SB_DIAG_SEPARATOR, sb_lines_at(&p->lines, cell.at),
                   "'%.*s' follows a number with '%c'; use one decimal mark, and no thousands separator", SB_FMT(cell),
                   p->decimal_mark);
}

static bool read_cell(parser *p, sb_str cell, double *value) {
    return (sb_number_parse(cell, value) || read_number(p, cell, value)) && has_the_same_mark(p, cell);
}

static bool read_values(parser *p) {
    sb_str rest = p->lines.line;
    sb_drive *drive = p->drive;
    double *row = SB_EXTEND(p->arena, &drive->cells, drive->columns.count);
    for (uint32_t c = 0; c < drive->columns.count; c++)
        row[c] = NAN;
    for (uint32_t i = 0; rest.size; i++) {
        sb_str cell;
        take_cell(p, &rest, &cell);
        if (cell.size && (i >= p->column.count || p->column.at[i] == SB_NONE))
            return sb_fail(p->diags, SB_DIAG_SEPARATOR, sb_lines_at(&p->lines, cell.at),
                           "'%.*s' stands under no name; is a decimal comma splitting a number?", SB_FMT(cell));
        if (cell.size && p->column.at[i] != PASSED_OVER && !read_cell(p, cell, &row[p->column.at[i]]))
            return false;
    }
    return true;
}

static bool read_row(parser *p) {
    sb_str rest = p->lines.line, cell;
    for (size_t i = 0; i <= p->time_cell; i++)
        take_cell(p, &rest, &cell);
    double t;
    sb_location where = sb_lines_at(&p->lines, cell.at);
    if (!cell.size)
        return sb_fail(p->diags, SB_DIAG_MISSING_ARGUMENT, where, "this row has no time");
    if (!read_cell(p, cell, &t))
        return false;
    if (t < sb_drive_length(p->drive))
        return sb_fail(p->diags, SB_DIAG_BAD_VALUE, where, "the time %.*s is %s", SB_FMT(cell),
                       t < 0 ? "negative" : "earlier than the row above; sort the rows by t");
    SB_PUSH(p->arena, &p->drive->times, t);
    return read_values(p);
}

bool sb_drive_parse(sb_arena *arena, const char *file, sb_bytes bytes, const char *encoding, sb_drive *drive,
                    sb_diags *diags) {
    *drive = (sb_drive){.file = file};
    sb_str text = sb_text_decode(arena, bytes, encoding ? encoding : SB_DEFAULT_ENCODING);
    if (sb_text_is_binary(text))
        return sb_fail(diags, SB_DIAG_ENCODING, sb_in_file(file), SB_NOT_TEXT);
    parser p = {.arena = arena, .diags = diags, .lines = sb_lines_of(file, text), .drive = drive};
    do {
        if (!sb_lines_next(&p.lines))
            return sb_fail(diags, SB_DIAG_SYNTAX, sb_in_file(file),
                           "a drive needs a header with a column 't', such as 't,speed,doors'");
    } while (!is_header(&p));
    read_header(&p);

    bool whole = true;
    while (sb_lines_next(&p.lines))
        whole &= is_blank(&p) || read_row(&p);
    return whole;
}
