#include "base/str.h"

#include "base/bytes.h"

#include <stdlib.h>

bool sb_str_cut(sb_str *rest, char separator, sb_str *before) {
    const char *found = rest->size ? memchr(rest->at, separator, rest->size) : NULL;
    *before = found ? sb_str_between(rest->at, found) : *rest;
    *rest = sb_str_skip(*rest, before->size + 1);
    return found != NULL;
}

bool sb_str_is_ascii(sb_str text) {
    uint8_t bits = 0;
    for (size_t i = 0; i < text.size; i++)
        bits |= (uint8_t)text.at[i];
    return bits < 0x80;
}

bool sb_str_equal(sb_str a, sb_str b) {
    return a.size == b.size && (!a.size || memcmp(a.at, b.at, a.size) == 0);
}

bool sb_str_equal_nocase(sb_str a, sb_str b) {
    if (a.size != b.size)
        return false;
    for (size_t i = 0; i < a.size; i++)
        if (sb_lower(a.at[i]) != sb_lower(b.at[i]))
            return false;
    return true;
}

bool sb_str_is_nocase(sb_str text, const char *word) {
    for (size_t i = 0; i < text.size; i++)
        if (!word[i] || sb_lower(text.at[i]) != sb_lower(word[i]))
            return false;
    return !word[text.size];
}

bool sb_str_starts_nocase(sb_str text, const char *prefix) {
    return sb_str_is_nocase(sb_str_first(text, strlen(prefix)), prefix);
}

bool sb_str_ends_nocase(sb_str text, const char *suffix) {
    size_t size = strlen(suffix);
    return size <= text.size && sb_str_is_nocase(sb_str_skip(text, text.size - size), suffix);
}

bool sb_str_among_nocase(sb_str text, const char *list, char separator) {
    for (const char *at = list; *at; at += *at == separator) {
        const char *word = at;
        while (*at && *at != separator)
            at++;
        if (sb_str_equal_nocase(text, sb_str_between(word, at)))
            return true;
    }
    return false;
}

void sb_suggest(sb_suggestion *best, sb_str misspelt, const char *candidate) {
    size_t row[64]; // one row of Levenshtein's table
    if (misspelt.size >= SB_COUNT(row))
        return;
    for (size_t i = 0; i <= misspelt.size; i++)
        row[i] = i;
    for (const char *c = candidate; *c; c++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= misspelt.size; i++) {
            size_t replace = diagonal + (sb_lower(*c) != sb_lower(misspelt.at[i - 1]));
            diagonal = row[i];
            row[i] = SB_MIN(replace, SB_MIN(row[i], row[i - 1]) + 1);
        }
    }
    size_t edits = row[misspelt.size];
    if (edits <= SB_MIN((misspelt.size + 2) / 3, 3) && edits < misspelt.size && (!best->word || edits < best->edits))
        *best = (sb_suggestion){candidate, edits};
}

char *sb_str_copy(sb_arena *arena, sb_str text) {
    char *copy = sb_alloc_raw(arena, text.size + 1, 1);
    if (text.size)
        memcpy(copy, text.at, text.size);
    copy[text.size] = '\0';
    return copy;
}

char *sb_copy(sb_arena *arena, const char *text) {
    return sb_str_copy(arena, sb_str_of(text));
}

char *sb_str_lower(sb_arena *arena, sb_str text) {
    char *copy = sb_str_copy(arena, text);
    for (size_t i = 0; i < text.size; i++)
        copy[i] = sb_lower(copy[i]);
    return copy;
}

char *sb_vsprintf(sb_arena *arena, const char *format, va_list args) {
    sb_writer out = {.arena = arena};
    sb_vprint(&out, format, args);
    return sb_writer_text(&out);
}

char *sb_sprintf(sb_arena *arena, const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = sb_vsprintf(arena, format, args);
    va_end(args);
    return text;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void sb_names_sort(sb_names *names) {
    if (names->count)
        qsort(names->at, names->count, sizeof *names->at, compare_names);
}
