// Reading a drive. It is usually made in a spreadsheet, so the separator may be a semicolon or a tab (and the decimal
// mark then a comma), and there may be a title, blank rows and padding.
#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"
#include "runtime/run.h"

typedef struct parser {
    sb_arena *arena;
    sb_diags *diags;
    sb_lines lines;
    sb_drive *drive;
    char separator;
    size_t time_cell;  // empty cells may come before it
    sb_indices column; // for each cell after that, the drive's column or SB_NONE
} parser;

// The header is the first line whose first cell with anything in it is `t`. Gives what follows that cell.
static bool starts_header(parser *p, sb_str *rest) {
    for (const char *separator = ",;\t"; *separator; separator++) {
        sb_str cell;
        *rest = p->lines.line;
        for (p->time_cell = 0; sb_cell_take(rest, *separator, &cell) && !cell.size;)
            p->time_cell++;
        p->separator = *separator;
        if (sb_str_is(cell, "t"))
            return true;
    }
    return false;
}

static void read_header(parser *p, sb_str rest) {
    while (rest.size) {
        sb_str name;
        sb_cell_take(&rest, p->separator, &name);
        uint32_t column =
            name.size ? SB_PUSH(p->arena, &p->drive->columns, sb_utf8_from(p->arena, name, 1252)) : SB_NONE;
        SB_PUSH(p->arena, &p->column, column);
    }
}

static bool read_number(parser *p, sb_str cell, double *value) {
    if (sb_str_is(cell, "true") || sb_str_is(cell, "false")) {
        *value = sb_str_is(cell, "true");
        return true;
    }
    char *text = sb_str_copy(p->arena, cell), *comma = strchr(text, ',');
    if (comma && p->separator != ',')
        *comma = '.';
    return sb_number_parse((sb_str){text, cell.size}, value) ||
           sb_fail(p->diags, SB_DIAG_BAD_NUMBER, sb_lines_at(&p->lines, cell.at), "'%.*s' is not a number%s",
                   SB_FMT(cell), comma ? "; write it with a decimal point and no thousands separator" : "");
}

static bool read_cell(parser *p, sb_str cell, double *value) {
    return sb_number_parse(cell, value) || read_number(p, cell, value);
}

static bool read_values(parser *p, sb_str rest) {
    sb_drive *drive = p->drive;
    double *row = SB_EXTEND(p->arena, &drive->cells, drive->columns.count);
    for (uint32_t c = 0; c < drive->columns.count; c++)
        row[c] = NAN;
    for (uint32_t i = 0; rest.size; i++) {
        sb_str cell;
        sb_cell_take(&rest, p->separator, &cell);
        if (cell.size && (i >= p->column.count || p->column.at[i] == SB_NONE))
            return sb_fail(p->diags, SB_DIAG_SEPARATOR, sb_lines_at(&p->lines, cell.at),
                           "'%.*s' stands under no name; is a decimal comma splitting a number?", SB_FMT(cell));
        if (cell.size && !read_cell(p, cell, &row[p->column.at[i]]))
            return false;
    }
    return true;
}

static bool is_blank(const parser *p) {
    sb_str rest = sb_str_trim(p->lines.line), cell = {0};
    while (!cell.size && sb_cell_take(&rest, p->separator, &cell))
        continue;
    return !cell.size || cell.at[0] == '#';
}

static bool read_row(parser *p) {
    sb_str rest = p->lines.line, cell;
    for (size_t i = 0; i <= p->time_cell; i++)
        sb_cell_take(&rest, p->separator, &cell);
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
    return read_values(p, rest);
}

bool sb_drive_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_drive *drive, sb_diags *diags) {
    *drive = (sb_drive){.file = file};
    parser p = {
        .arena = arena, .diags = diags, .lines = sb_lines_of(file, sb_text_decode(arena, bytes)), .drive = drive};
    sb_str names;
    do {
        if (!sb_lines_next(&p.lines))
            return sb_fail(diags, SB_DIAG_SYNTAX, sb_in_file(file),
                           "a drive needs a header whose first column is 't', such as 't,speed,doors'");
    } while (!starts_header(&p, &names));
    read_header(&p, names);

    bool whole = true;
    while (sb_lines_next(&p.lines))
        whole &= is_blank(&p) || read_row(&p);
    return whole;
}
