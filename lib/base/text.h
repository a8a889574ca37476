// Text files as people really save them: any line end, and what spreadsheets do to tables.
// The text is UTF-8, as encoding.h gives it.
#pragma once

#include "base/diag.h"

// Whether the text begins with bytes that no text file has.
bool sb_text_is_binary(sb_str text);
#define SB_NOT_TEXT "this is not text; if it is UTF-16 with no byte order mark, give --encoding UTF-16LE"

// Walks a text's lines:  for (sb_lines lines = sb_lines_of(path, text); sb_lines_next(&lines);) ... lines.line ...
// A line ends at LF, CR LF, CR CR LF or a lone CR.
typedef struct sb_lines {
    const char *file;
    sb_str line; // without its end
    uint32_t number;
    sb_str rest;
    const char *next_lf; // remembered, so that a file of lone CRs is not searched again for each line
} sb_lines;

static inline sb_lines sb_lines_of(const char *file, sb_str text) {
    return (sb_lines){.file = file, .rest = text};
}
bool sb_lines_next(sb_lines *lines);
// The same, for a reader that has looked ahead and found no line end before `at`, which is not the text's last byte.
static inline void sb_lines_next_through(sb_lines *lines, const char *at) {
    const char *lf = at + (*at == '\r');
    if (*lf != '\n') {
        sb_lines_next(lines);
        return;
    }
    lines->line = sb_str_between(lines->rest.at, at);
    lines->rest = sb_str_between(lf + 1, lines->rest.at + lines->rest.size);
    lines->number++;
}
// The place of a byte of the current line.
static inline sb_location sb_lines_at(const sb_lines *lines, const char *at) {
    return (sb_location){lines->file, lines->number, (uint32_t)(at - lines->line.at) + 1};
}

// The place of any byte of a text, by counting from its start: for readers that need it only when something is wrong.
sb_location sb_text_locate(const char *file, sb_str text, const char *at);

// The size of the blank that `text` starts with, or 0. The no-break and ideographic spaces that web pages and Asian
// editors leave behind count too.
size_t sb_text_blank(sb_str text);
// Like sb_str_trim(), with all of those blanks.
sb_str sb_text_trim(sb_str text);

// Takes what stands before the first ASCII blank off `rest`, and trims what is left.
sb_str sb_text_take_word(sb_str *rest);

// Takes the next cell off a row, trimmed and without the quotes round it; inside those, `separator` is ordinary text.
// Returns whether another cell follows.
bool sb_cell_take(sb_str *row, char separator, sb_str *cell);
