#include "formats/openbve/csv/statements.h"

#include "base/digits.h"

// ---- Comments

static size_t find(sb_str text, const char *part) {
    size_t at = 0;
    while (at < text.size && !sb_str_starts_nocase(sb_str_skip(text, at), part))
        at++;
    return at;
}

// A copy to edit. Edits keep every byte in its column.
static char *rewrite(sb_csv_scanner *s, sb_str *line) {
    if (line->at != (char *)s->rewritten.bytes.at) {
        s->rewritten = (sb_writer){s->arena, {s->rewritten.bytes.at, 0, s->rewritten.bytes.capacity}};
        sb_put_str(&s->rewritten, *line);
        line->at = sb_writer_text(&s->rewritten);
    }
    return (char *)s->rewritten.bytes.at;
}

// Paths may have doubled slashes.
static sb_str without_slash_comment(sb_str line) {
    static const char *const images[] = {".bmp", ".gif", ".jpg", ".jpeg", ".png", ".dds", ".tga"};
    sb_str before = sb_str_first(line, find(line, "//"));
    if (before.size == line.size || !sb_str_trim(before).size)
        return before;
    for (size_t i = 0; i < SB_COUNT(images); i++)
        if (find(line, images[i]) < line.size)
            return line;
    return before;
}

static sb_str without_block_comments(sb_csv_scanner *s, sb_str line) {
    char *text = rewrite(s, &line);
    for (size_t at = 0; at < line.size;) {
        size_t from = at;
        if (!s->open_comment.line) {
            from += find(sb_str_skip(line, at), "/*");
            if (from == line.size)
                break;
            s->open_comment = (sb_location){s->lines.file, s->lines.number, (uint32_t)from + 1};
            at = from + 2;
        }
        at += find(sb_str_skip(line, at), "*/");
        if (at == line.size)
            return sb_str_first(line, from);
        at += 2;
        memset(text + from, ' ', at - from);
        s->open_comment.line = 0;
    }
    return line;
}

// ---- Tables from a spreadsheet whose decimal mark is the comma

// `AddVertex;0` is a vertex with a comment, but `AddVertex;0;1,5;0` is a row of cells.
static bool is_semicolon_row(const sb_csv_scanner *s, sb_str row) {
    sb_str name, cell;
    double number;
    sb_cell_take(&row, ';', &name);
    if (!sb_cell_take(&row, ';', &cell) || !s->is_command(name))
        return false;
    size_t whole = sb_number_scan(cell, &number);
    return whole && (whole == cell.size || cell.at[whole] == ',');
}

static sb_str with_commas(sb_csv_scanner *s, sb_str line) {
    char *text = rewrite(s, &line);
    bool quoted = false;
    for (size_t i = 0; i < line.size; i++) {
        quoted ^= text[i] == '"';
        if (text[i] == ',' && i + 1 < line.size && sb_is_digit(text[i + 1]))
            text[i] = '.';
        else if (text[i] == ';' && quoted)
            return sb_str_first(line, i);
        else if (text[i] == ';')
            text[i] = ',';
    }
    return line;
}

static sb_str without_comments(sb_csv_scanner *s, sb_str line) {
    sb_str rest = line, code;
    if (sb_str_cut(&rest, ';', &code) && code.size && !s->b3d && !memchr(code.at, ',', code.size)) {
        if (!s->semicolons && is_semicolon_row(s, line)) {
            s->semicolons = true;
            sb_warn(s->diags, SB_DIAG_SEPARATOR, sb_lines_at(&s->lines, code.at + code.size),
                    "the cells are separated by semicolons, as some spreadsheets save them; they are read here, but "
                    "OpenBVE takes them for comments");
        }
        if (s->semicolons)
            code = with_commas(s, line);
    }
    if (!s->open_comment.line && !memchr(code.at, '/', code.size))
        return code;
    return without_block_comments(s, without_slash_comment(code));
}

// ---- Cells

static const char *after_spaces(const char *at, const char *stop) {
    while (at < stop && (*at == ' ' || *at == '\t'))
        at++;
    return at;
}

static sb_str take_text(sb_str *row) {
    sb_str cell;
    sb_cell_take(row, ',', &cell);
    if (cell.size == 1 && cell.at[0] == '"') // what is left of a comment that a spreadsheet quoted
        cell.size = 0;
    return sb_text_trim(cell);
}

// Nearly every cell is a bare number, which is read in the same pass that finds its end.
static void take_cell(sb_str *row, sb_csv_cell *cell) {
    const char *end = row->at + row->size, *at = after_spaces(row->at, end);
    cell->text = (sb_str){at, at < end && *at != ',' ? sb_number_scan(sb_str_between(at, end), &cell->number) : 0};
    at = after_spaces(at + cell->text.size, end);
    if (at == end || *at == ',') {
        cell->is_number = cell->text.size != 0;
        *row = sb_str_between(at + (at < end), end);
        return;
    }
    cell->text = take_text(row);
    cell->is_number = sb_number_parse(cell->text, &cell->number);
}

static sb_str take_b3d_name(sb_csv_scanner *s, sb_str *row) {
    *row = sb_str_trim(*row);
    if (row->size && (row->at[0] == '"' || row->at[0] & 0x80))
        *row = sb_text_trim(sb_str_skip(*row, row->at[0] == '"'));
    size_t size = 0;
    while (size < row->size && row->at[size] != ',' && row->at[size] != '"' && !sb_is_space(row->at[size]))
        size++;
    sb_str name = sb_str_first(*row, size);
    s->comma_after_name = size < row->size && row->at[size] == ',';
    *row = sb_str_skip(*row, size + 1);
    return sb_text_trim(name);
}

// Some authors write a second list of commands beside the first. It runs after the file's last line.
static bool postpone(sb_csv_scanner *s, const sb_csv_cell *cell, sb_str from_cell) {
    enum { FIRST_ARGUMENT_THAT_MAY_BE_A_COMMAND = 3 };
    if (cell->is_number || !cell->text.size || s->b3d || s->arguments.count < FIRST_ARGUMENT_THAT_MAY_BE_A_COMMAND ||
        !s->is_command(cell->text))
        return false;
    sb_csv_row row = {from_cell, s->row.line, sb_csv_at(s, from_cell.at).column};
    if (s->row.text.at == (char *)s->rewritten.bytes.at)
        row.text.at = sb_str_copy(s->arena, row.text);
    SB_PUSH(s->arena, &s->postponed, row);
    return true;
}

static void split_row(sb_csv_scanner *s) {
    sb_str rest = s->row.text;
    s->name = s->b3d ? take_b3d_name(s, &rest) : take_text(&rest);
    uint32_t filled = 0;
    for (s->arguments.count = 0; rest.size; s->arguments.count++) {
        SB_RESERVE(s->arena, &s->arguments, 1);
        sb_csv_cell *cell = &s->arguments.at[s->arguments.count];
        sb_str from_cell = rest;
        take_cell(&rest, cell);
        if (postpone(s, cell, from_cell))
            break;
        if (cell->text.size)
            filled = s->arguments.count + 1;
    }
    s->arguments.count = filled;
}

static bool next_row(sb_csv_scanner *s) {
    if (sb_lines_next(&s->lines)) {
        s->row = (sb_csv_row){without_comments(s, s->lines.line), s->lines.number, 1};
        return true;
    }
    if (s->open_comment.line)
        sb_warn(s->diags, SB_DIAG_SYNTAX, s->open_comment, "this '/*' has no '*/', so the rest of the file is skipped");
    s->open_comment.line = 0;
    if (s->postponed_taken == s->postponed.count)
        return false;
    s->row = s->postponed.at[s->postponed_taken++];
    return true;
}

// ---- A short cut for nearly every line: a name and plain numbers, read in the one pass that finds the line's end

// Returns the number's end, or NULL.
static const char *take_number(const char *at, const char *stop, double *number) {
    const char *end = sb_digits_decimal(at, number);
    if (end)
        return end;
    size_t size = sb_number_scan(sb_str_between(at, stop + SB_DIGITS_WINDOW), number);
    return size && at + size < stop ? at + size : NULL;
}

// Returns the first byte that is no part of the cells, or NULL.
static const char *take_plain_cells(sb_csv_scanner *s, const char *at, const char *stop) {
    enum { MOST_CELLS = 64 };
    SB_RESERVE(s->arena, &s->arguments, MOST_CELLS);
    sb_csv_cell *first = s->arguments.at, *filled = first;
    for (sb_csv_cell *cell = first; cell < first + MOST_CELLS; cell++, at++) {
        if ((at = after_spaces(at, stop)) >= stop)
            break;
        const char *end = (uint8_t)*at > ',' ? take_number(at, stop, &cell->number) : NULL;
        cell->is_number = end != NULL;
        cell->text = sb_str_between(at, end ? end : at);
        if (end) {
            filled = cell + 1;
            at = *end == ',' ? end : after_spaces(end, stop);
        }
        if (*at != ',') {
            s->arguments.count = (uint32_t)(filled - first);
            return at;
        }
    }
    return NULL;
}

// Takes nothing, and returns false, if the next line is not of that kind.
static bool take_plain_row(sb_csv_scanner *s) {
    sb_str rest = s->lines.rest;
    if (rest.size <= SB_DIGITS_WINDOW || s->open_comment.line)
        return false;
    const char *stop = rest.at + rest.size - SB_DIGITS_WINDOW, *name = after_spaces(rest.at, stop), *at = name;
    while ((uint8_t)((*at | 0x20) - 'a') < 26 && at < stop)
        at++;
    at += at > name && *at == '2'; // AddFace2
    s->name = sb_str_between(name, at);
    s->arguments.count = 0;
    at = s->b3d ? at : after_spaces(at, stop);
    bool has_cells = s->name.size && *at == (s->b3d ? ' ' : ',');
    if (has_cells && !(at = take_plain_cells(s, at + 1, stop)))
        return false;
    if (*at != '\r' && *at != '\n' && !(*at == ';' && (has_cells || at == rest.at)))
        return false;
    sb_lines_next_through(&s->lines, at);
    s->row = (sb_csv_row){sb_str_between(rest.at, at), s->lines.number, 1};
    s->comma_after_name = false;
    return true;
}

static bool take_row(sb_csv_scanner *s) {
    if (take_plain_row(s))
        return true;
    if (!next_row(s))
        return false;
    split_row(s);
    return true;
}

bool sb_csv_next(sb_csv_scanner *scanner) {
    while (take_row(scanner)) {
        if (scanner->name.size)
            return true;
        SB_EACH (const sb_csv_cell, cell, scanner->arguments)
            if (cell->text.size && scanner->is_command(cell->text))
                sb_warn(scanner->diags, SB_DIAG_MISPLACED, sb_csv_at(scanner, cell->text.at),
                        "'%.*s' is not in the first cell of its line; the line is skipped", SB_FMT(cell->text));
    }
    return false;
}
