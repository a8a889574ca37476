// The text and the binary form of a .x file as one stream of blocks, numbers and strings.
// Commas and semicolons are passed over: exporters disagree on them, and the counts in the data say enough.
#pragma once

#include "base/bytes.h"
#include "base/diag.h"
#include "base/digits.h"
#include "base/hints.h"

typedef struct sb_x_stream {
    const char *file;
    const char *start, *at, *end;
    bool binary;
    uint32_t depth; // how many blocks are open

    uint32_t line; // in text
    const char *line_start;
    const char *plain_end; // where the fast paths stop: near the end of text, and at the start of binary data

    uint32_t float_bytes; // in binary
    uint32_t list_left;   // the numbers left in the current list
    bool list_of_floats;
    bool damaged; // an unknown token was met; the stream ends there
} sb_x_stream;

typedef struct sb_x_block {
    sb_str type; // empty for a reference to the block called `name`
    sb_str name; // may be empty
    sb_location where;
} sb_x_block;

bool sb_x_has_header(sb_str data);
// Opens a file that has the header, unpacking it into `arena` if need be. Returns NULL, or what is wrong with it.
const char *sb_x_open(sb_arena *arena, const char *file, sb_str data, sb_x_stream *stream);

// Opens the next block at nesting level `depth`, skipping whatever is unread before it. Returns false once the
// enclosing block, or the file, has ended. A reference has no content.
bool sb_x_next_block(sb_x_stream *stream, uint32_t depth, sb_x_block *block);

// These consume nothing, and return false, if the next token is of another kind.
bool sb_x_number(sb_x_stream *stream, double *value);
bool sb_x_string(sb_x_stream *stream, sb_str *text);

sb_location sb_x_here(const sb_x_stream *stream);

// ---- Fast paths of sb_x_number() for plain text. If one returns false, fall back on that function.

// Passes blanks, separators and line ends. Returns where a number may be read with digits.h, or NULL.
static inline SB_ALWAYS_INLINE const char *sb_x_reach_plain_number(sb_x_stream *x) {
    static const bool parts_numbers[256] = {[','] = true, [';'] = true, [' '] = true, ['\t'] = true};
    for (const char *at = x->at, *end = x->plain_end; at < end; at++) {
        if (parts_numbers[(uint8_t)*at])
            continue;
        if (*at > '\r')
            return at;
        at += *at == '\r';
        if (*at != '\n')
            break;
        x->line++;
        x->at = x->line_start = at + 1;
    }
    return NULL;
}

static inline SB_ALWAYS_INLINE bool sb_x_plain_number(sb_x_stream *x, double *value) {
    const char *at = sb_x_reach_plain_number(x), *end = at ? sb_digits_decimal(at, value) : NULL;
    return end && (x->at = end);
}

static inline SB_ALWAYS_INLINE bool sb_x_plain_index(sb_x_stream *x, uint32_t *index) {
    const char *at = sb_x_reach_plain_number(x), *end = at ? sb_digits_whole(at, index) : NULL;
    return end && (x->at = end);
}
