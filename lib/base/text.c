#include "base/text.h"

#include "base/unicode.h"

// ---- Encodings

typedef struct encoding {
    size_t unit_bytes, mark_bytes;
    bool big_endian;
} encoding;

// Without a mark, UTF-16 shows in ASCII's zero bytes, which all fall on one side.
static encoding guess_unmarked(sb_str text) {
    size_t pairs = SB_MIN(text.size / 2, 256), zeros[2] = {0};
    for (size_t i = 0; i < pairs * 2; i++)
        zeros[i % 2] += !text.at[i];
    for (size_t side = 0; side < 2; side++)
        if (zeros[side] > pairs / 2 && zeros[1 - side] <= pairs / 16)
            return (encoding){.unit_bytes = 2, .big_endian = side == 0};
    return (encoding){.unit_bytes = 1};
}

static encoding detect(sb_str text) {
    static const struct {
        const char *mark;
        encoding encoding;
    } marks[] = {
        {"\xEF\xBB\xBF", {1, 3, false}}, {"\xFF\xFE\0\0", {4, 4, false}}, {"\0\0\xFE\xFF", {4, 4, true}},
        {"\xFF\xFE", {2, 2, false}},     {"\xFE\xFF", {2, 2, true}},
    };
    for (size_t i = 0; i < SB_COUNT(marks); i++) {
        size_t size = marks[i].encoding.mark_bytes;
        if (sb_str_equal(sb_str_first(text, size), (sb_str){marks[i].mark, size}))
            return marks[i].encoding;
    }
    return guess_unmarked(text);
}

static uint32_t peek_unit(sb_str text, encoding e) {
    uint32_t unit = 0;
    for (size_t i = 0; i < e.unit_bytes && text.size >= e.unit_bytes; i++)
        unit = unit << 8 | (uint8_t)text.at[e.big_endian ? i : e.unit_bytes - 1 - i];
    return unit;
}

static sb_str from_wide(sb_arena *arena, sb_str text, encoding e) {
    sb_writer out = {.arena = arena};
    SB_RESERVE(arena, &out.bytes, text.size / e.unit_bytes);
    while (text.size >= e.unit_bytes) {
        uint32_t character = peek_unit(text, e);
        text = sb_str_skip(text, e.unit_bytes);
        if (character >> 10 == 0x36 && peek_unit(text, e) >> 10 == 0x37) { // a surrogate pair
            character = 0x10000 + ((character & 0x3FF) << 10 | (peek_unit(text, e) & 0x3FF));
            text = sb_str_skip(text, e.unit_bytes);
        }
        sb_put_utf8(&out, character >> 11 == 0x1B || character > 0x10FFFF ? SB_REPLACEMENT_CHARACTER : character);
    }
    return sb_str_of_bytes(out.bytes);
}

sb_str sb_text_decode(sb_arena *arena, sb_bytes bytes) {
    sb_str text = sb_str_of_bytes(bytes);
    encoding e = detect(text);
    text = sb_str_skip(text, e.mark_bytes);
    if (e.unit_bytes > 1)
        text = from_wide(arena, text, e);
    while (sb_str_starts_nocase(text, "\xEF\xBB\xBF")) // an editor that took the first mark for text
        text = sb_str_skip(text, 3);
    while (text.size && (text.at[text.size - 1] == '\x1A' || !text.at[text.size - 1])) // DOS's end of file; padding
        text.size--;
    return text;
}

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

// In UTF-8; then in Shift-JIS, GBK and CP949, Big5, and the European code pages.
static const char *const wide_blanks[] = {"\xC2\xA0", "\xE3\x80\x80", "\x81\x40", "\xA1\xA1", "\xA1\x40", "\xA0"};
enum { UTF8_BLANKS = 2 };

size_t sb_text_blank(sb_str text) {
    if (!text.size || (uint8_t)text.at[0] < 0x80)
        return text.size && sb_is_space(text.at[0]);
    for (size_t i = 0; i < SB_COUNT(wide_blanks); i++)
        if (sb_str_starts_nocase(text, wide_blanks[i]))
            return strlen(wide_blanks[i]);
    return 0;
}

// The last bytes of a UTF-8 letter can look like a code page's blank.
static bool ends_in_utf8(sb_str text) {
    size_t first = text.size - 1;
    while (first && text.size - first < 4 && ((uint8_t)text.at[first] & 0xC0) == 0x80)
        first--;
    return (uint8_t)text.at[first] >= 0xC0 && sb_utf8_is_valid(sb_str_skip(text, first));
}

static size_t last_blank(sb_str text) {
    if (!text.size || sb_is_space(text.at[text.size - 1]))
        return text.size != 0;
    if ((uint8_t)text.at[text.size - 1] < 0x80 && text.at[text.size - 1] != '\x40')
        return 0;
    for (size_t i = 0; i < SB_COUNT(wide_blanks); i++)
        if (sb_str_ends_nocase(text, wide_blanks[i]) && (i < UTF8_BLANKS || !ends_in_utf8(text)))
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
