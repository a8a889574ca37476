#include "formats/openbve/route/cut.h"

#include "base/text.h"

static sb_str without_nuls(sb_arena *arena, sb_str text) {
    if (!text.size || !memchr(text.at, 0, text.size))
        return text;
    char *kept = sb_alloc_raw(arena, text.size, 1);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++)
        if (text.at[i])
            kept[size++] = text.at[i];
    return (sb_str){kept, size};
}

// How far it is to the first `separator` outside parentheses, or to the end. A surplus ')' is ignored.
static size_t size_before(sb_str text, char separator) {
    size_t size = 0;
    for (size_t depth = 0; size < text.size; size++) {
        char c = text.at[size];
        if (c == separator && !depth)
            break;
        depth += c == '(';
        depth -= c == ')' && depth;
    }
    return size;
}

// A spreadsheet may have put quotes round a cell.
static sb_str take_csv_expression(sb_str *rest) {
    sb_str cell;
    *rest = sb_str_skip(*rest, rest->at[0] == ' ');
    if (rest->size && rest->at[0] == '"') {
        sb_cell_take(rest, ',', &cell);
        return cell;
    }
    cell = sb_str_first(*rest, size_before(*rest, ','));
    *rest = sb_str_skip(*rest, cell.size + 1);
    return cell;
}

static sb_str take_rw_expression(sb_str *rest) {
    sb_str expression;
    sb_str_cut(rest, '@', &expression);
    return expression;
}

// After an '=', a semicolon separates arguments.
static sb_str without_rw_comment(sb_str line) {
    sb_str before = sb_str_first(line, size_before(line, ';'));
    return size_before(before, '=') < before.size ? line : before;
}

static bool ends_rw_description(sb_str line) {
    line = sb_text_trim(line);
    return line.size && (line.at[0] == '$' || (line.at[0] == '[' && memchr(line.at, ']', line.size)));
}

sb_route_expressions sb_route_cut(sb_arena *arena, const char *path, sb_str text, sb_route_dialect dialect) {
    sb_route_expressions expressions = {0};
    bool in_description = dialect == SB_ROUTE_RW;
    for (sb_lines lines = sb_lines_of(path, without_nuls(arena, text)); sb_lines_next(&lines);) {
        if (in_description && !ends_rw_description(lines.line))
            continue;
        in_description = false;
        for (sb_str rest = dialect == SB_ROUTE_CSV ? lines.line : without_rw_comment(lines.line); rest.size;) {
            sb_str one = sb_text_trim(dialect == SB_ROUTE_CSV ? take_csv_expression(&rest) : take_rw_expression(&rest));
            if (one.size && one.at[0] != ';')
                SB_PUSH(arena, &expressions, (sb_route_expression){.text = one, .where = sb_lines_at(&lines, one.at)});
        }
    }
    return expressions;
}

size_t sb_route_group_size(sb_str text) {
    size_t inside = size_before(sb_str_skip(text, 1), ')');
    return inside + 1 < text.size ? inside + 2 : 0;
}
