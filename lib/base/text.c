#include "base/text.h"

bool sb_text_is_binary(sb_str text) {
    return text.size && memchr(text.at, 0, SB_MIN(text.size, 1024));
}

// ---- Lines and cells

bool sb_lines_next(sb_lines *lines) {
    if (!lines->rest.size)
        return false;
    const char *at = lines->rest.at, *end = at + lines->rest.size;
    if (!lines->next_lf || lines->next_lf < at) {
        const char *found = memchr(at, '\n', lines->rest.size);
        lines->next_lf = found ? found : end;
    }
    const char *lf = lines->next_lf, *cr = memchr(at, '\r', (size_t)(lf - at));
    bool lone_cr = cr && !(lf < end && (lf == cr + 1 || (lf == cr + 2 && cr[1] == '\r')));
    lines->line = sb_str_between(at, cr ? cr : lf);
    lines->rest = sb_str_skip(lines->rest, (size_t)((lone_cr ? cr : lf) - at) + 1);
    lines->number++;
    return true;
}

sb_location sb_text_locate(const char *file, sb_str text, const char *at) {
    sb_lines lines = sb_lines_of(file, text);
    while (sb_lines_next(&lines) && lines.rest.at <= at && lines.rest.size)
        continue;
    return lines.number ? sb_lines_at(&lines, at) : (sb_location){file, 1, 1};
}

static const char *const wide_blanks[] = {"\xC2\xA0", "\xE3\x80\x80"};

size_t sb_text_blank(sb_str text) {
    if (!text.size || (uint8_t)text.at[0] < 0x80)
        return text.size && sb_is_space(text.at[0]);
    for (size_t i = 0; i < SB_COUNT(wide_blanks); i++)
        if (sb_str_starts_nocase(text, wide_blanks[i]))
            return strlen(wide_blanks[i]);
    return 0;
}

static size_t last_blank(sb_str text) {
    if (!text.size || (uint8_t)text.at[text.size - 1] < 0x80)
        return text.size && sb_is_space(text.at[text.size - 1]);
    for (size_t i = 0; i < SB_COUNT(wide_blanks); i++)
        if (sb_str_ends_nocase(text, wide_blanks[i]))
            return strlen(wide_blanks[i]);
    return 0;
}

sb_str sb_text_trim(sb_str text) {
    for (size_t size; (size = sb_text_blank(text));)
        text = sb_str_skip(text, size);
    for (size_t size; (size = last_blank(text));)
        text.size -= size;
    return text;
}

sb_str sb_text_take_word(sb_str *rest) {
    size_t size = 0;
    while (size < rest->size && !sb_is_space(rest->at[size]))
        size++;
    sb_str word = sb_str_first(*rest, size);
    *rest = sb_str_trim(sb_str_skip(*rest, size));
    return word;
}

bool sb_cell_take(sb_str *row, char separator, sb_str *cell) {
    sb_str whole = *row, inside, after;
    bool more = sb_str_cut(row, separator, cell);
    *cell = sb_str_trim(*cell);
    if (!cell->size || cell->at[0] != '"')
        return more;

    sb_str rest = sb_str_between(cell->at + 1, whole.at + whole.size);
    if (!sb_str_cut(&rest, '"', &inside))
        return more;
    bool more_after_quote = sb_str_cut(&rest, separator, &after);
    if (sb_str_trim(after).size)
        return more;
    *cell = sb_str_trim(inside);
    *row = rest;
    return more_after_quote;
}
