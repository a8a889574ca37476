// Slices of text. A `const char *` is always terminated; an sb_str need not be.
#pragma once

#include "base/arena.h"

#include <stdarg.h>
#include <string.h>

typedef struct sb_str {
    const char *at;
    size_t size;
} sb_str;

typedef SB_ARRAY(const char *) sb_names;

#define SB_STR(literal) ((sb_str){"" literal, sizeof(literal) - 1})
// The arguments for "%.*s" in a message. Text from a file can be any length, so this cuts it short.
#define SB_FMT(str) (int)SB_MIN((str).size, 200), (str).at

static inline sb_str sb_str_of(const char *text) {
    return (sb_str){text, strlen(text)};
}
static inline sb_str sb_str_between(const char *from, const char *to) {
    return (sb_str){from, (size_t)(to - from)};
}
static inline sb_str sb_str_of_bytes(sb_bytes bytes) {
    return (sb_str){bytes.at ? (const char *)bytes.at : "", bytes.count};
}
// The first `count` bytes, and what follows them. A count past the end is clamped.
static inline sb_str sb_str_first(sb_str text, size_t count) {
    return (sb_str){text.at, SB_MIN(count, text.size)};
}
static inline sb_str sb_str_skip(sb_str text, size_t count) {
    count = SB_MIN(count, text.size);
    return (sb_str){text.at + count, text.size - count};
}

// These character classes are ASCII's, whatever the locale.
static inline bool sb_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}
static inline bool sb_is_digit(char c) {
    return c >= '0' && c <= '9';
}
static inline char sb_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}
// The value of a hexadecimal digit in either case, or -1.
static inline int sb_hex_value(char c) {
    c = sb_lower(c);
    return sb_is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}
static inline bool sb_is_letter(char c) {
    return sb_lower(c) >= 'a' && sb_lower(c) <= 'z';
}

static inline sb_str sb_str_trim(sb_str text) {
    while (text.size && sb_is_space(text.at[text.size - 1]))
        text.size--;
    while (text.size && sb_is_space(text.at[0]))
        text = (sb_str){text.at + 1, text.size - 1};
    return text;
}

// Splits `rest` at its first `separator` into `before` and the new `rest`. With no separator, `before` gets all of it
// and the result is false.
bool sb_str_cut(sb_str *rest, char separator, sb_str *before);

bool sb_str_is_ascii(sb_str text);

bool sb_str_equal(sb_str a, sb_str b);
// These ignore the case of ASCII letters.
bool sb_str_equal_nocase(sb_str a, sb_str b);
bool sb_str_is_nocase(sb_str text, const char *word);
bool sb_str_starts_nocase(sb_str text, const char *prefix);
bool sb_str_ends_nocase(sb_str text, const char *suffix);
// Whether `text` is one of the words of a list such as "csv b3d".
bool sb_str_among_nocase(sb_str text, const char *list, char separator);

// Keeps, in `best`, the candidate that is the likeliest meaning of a misspelt word. Start from {0}; `word` stays NULL
// if none comes close.
typedef struct sb_suggestion {
    const char *word;
    size_t edits;
} sb_suggestion;
void sb_suggest(sb_suggestion *best, sb_str misspelt, const char *candidate);

// These make NUL-terminated copies.
SB_NEVER_NULL char *sb_str_copy(sb_arena *arena, sb_str text);
SB_NEVER_NULL char *sb_copy(sb_arena *arena, const char *text);
SB_NEVER_NULL char *sb_str_lower(sb_arena *arena, sb_str text);
// Numbers that a program will read go through base/number.h, which no locale affects.
SB_NEVER_NULL char *sb_sprintf(sb_arena *arena, const char *format, ...) SB_PRINTF(2, 3);
SB_NEVER_NULL char *sb_vsprintf(sb_arena *arena, const char *format, va_list args) SB_PRINTF(2, 0);

// Sorts in byte order.
void sb_names_sort(sb_names *names);
