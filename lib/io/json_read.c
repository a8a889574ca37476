#include "io/json_read.h"

#include "base/number.h"
#include "base/text.h"
#include "base/unicode.h"

#include <stdlib.h>

// An object with more members than this has them sorted, for a binary search.
enum { FEW_MEMBERS = 16 };

// The parser works on a terminated copy of the text, and decodes each string in place.
typedef struct parser {
    sb_arena *arena, *scratch;
    char *at, *end;
    SB_ARRAY(sb_datum) waiting; // the items of the arrays and objects that are still open
    sb_writer character;
    sb_json_fault *fault;
} parser;

static bool fail(parser *p, const char *problem) {
    p->fault->problem = p->at == p->end ? "it ends too soon" : problem;
    return false;
}

static void skip_blanks(parser *p) {
    while (*p->at == ' ' || *p->at == '\n' || *p->at == '\r' || *p->at == '\t')
        p->at++;
}

static bool accept(parser *p, char c) {
    skip_blanks(p);
    bool found = *p->at == c;
    p->at += found;
    return found;
}

// ---- Strings

// Reads a `\uXXXX` escape. Returns SB_NONE if there is none.
static uint32_t take_code_unit(parser *p) {
    if (p->at[0] != '\\' || p->at[1] != 'u')
        return SB_NONE;
    uint32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int digit = sb_hex_value(p->at[i]);
        if (digit < 0)
            return SB_NONE;
        unit = unit * 16 + (uint32_t)digit;
    }
    p->at += 6;
    return unit;
}

// Returns the character that an escape stands for. 0 means an invalid escape, or a NUL, which a C string cannot hold.
static uint32_t take_escape(parser *p) {
    static const char letters[] = "\"\\/bfnrt", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = memchr(letters, p->at[1], sizeof letters - 1);
    if (letter) {
        p->at += 2;
        return (uint8_t)meanings[letter - letters];
    }
    uint32_t unit = take_code_unit(p);
    if (unit < 0xD800 || (unit >= 0xE000 && unit != SB_NONE))
        return unit;
    uint32_t low = unit < 0xDC00 ? take_code_unit(p) : SB_NONE;
    return low >= 0xDC00 && low < 0xE000 ? 0x10000 + ((unit & 0x3FF) << 10) + (low & 0x3FF) : 0;
}

// Moves one character that is not plain ASCII to `out`. No escape is shorter than what it stands for.
static bool move_character(parser *p, char **out) {
    sb_str rest = sb_str_between(p->at, p->end);
    char *start = p->at;
    if ((uint8_t)*start < ' ')
        return fail(p, "a string holds a control character, or lacks its closing quote");
    uint32_t character = *start == '\\' ? take_escape(p) : sb_utf8_take(&rest);
    if (!character || character == SB_NONE) {
        p->at = start;
        return fail(p, character ? "a string is not UTF-8" : "a string has a wrong escape");
    }
    p->at += rest.at - start;
    p->character.bytes.count = 0;
    sb_put_utf8(&p->character, character);
    memcpy(*out, p->character.bytes.at, p->character.bytes.count);
    *out += p->character.bytes.count;
    return true;
}

// Starts after the opening quote.
static bool parse_string(parser *p, sb_datum *string) {
    char *start = p->at, *out = start;
    for (;;) {
        char *at = p->at;
        for (; (int8_t)*at >= ' ' && *at != '"' && *at != '\\'; at++)
            *out++ = *at;
        p->at = at;
        if (*at == '"')
            break;
        if (!move_character(p, &out))
            return false;
    }
    *out = '\0';
    p->at++;
    *string = (sb_datum){SB_JSON_STRING, (uint32_t)(out - start), {.text = start}};
    return true;
}

// ---- Objects

static int compare_key(const sb_datum *key, sb_str wanted) {
    return key->count != wanted.size ? (key->count < wanted.size ? -1 : 1) : memcmp(key->text, wanted.at, wanted.size);
}

// Keys lie in the copy of the text, so their addresses tell which of two equal ones came first.
static int compare_members(const void *left, const void *right) {
    const sb_datum *a = left, *b = right;
    int order = compare_key(a, (sb_str){b->text, b->count});
    return order ? order : (a->text > b->text) - (a->text < b->text);
}

const sb_datum *sb_datum_find(const sb_datum *object, sb_str key) {
    if (!sb_datum_is(object, SB_JSON_OBJECT))
        return NULL;
    size_t low = 0, high = object->count;
    while (high - low > FEW_MEMBERS) {
        size_t middle = low + (high - low) / 2;
        *(compare_key(&object->items[2 * middle], key) > 0 ? &high : &low) = middle;
    }
    while (high-- > low)
        if (compare_key(&object->items[2 * high], key) == 0)
            return &object->items[2 * high + 1];
    return NULL;
}

// ---- Values

static bool parse_value(parser *p, uint32_t depth, sb_datum *value);

static bool parse_item(parser *p, uint32_t depth, bool has_key) {
    sb_datum item;
    if (has_key) {
        if (!(accept(p, '"') ? parse_string(p, &item) : fail(p, "expected a key in quotes")))
            return false;
        if (!accept(p, ':'))
            return fail(p, "expected ':'");
        SB_PUSH(p->scratch, &p->waiting, item);
    }
    if (!parse_value(p, depth, &item))
        return false;
    SB_PUSH(p->scratch, &p->waiting, item);
    return true;
}

// Parses an array or an object, starting at its opening bracket.
static bool parse_items(parser *p, uint32_t depth, sb_datum *holder) {
    if ((p->fault->too_deep = depth > SB_LIMIT_JSON_DEPTH))
        return fail(p, "it is nested too deeply");
    bool is_object = *p->at++ == '{';
    char closing = is_object ? '}' : ']';
    uint32_t first = p->waiting.count;
    while (!accept(p, closing)) {
        if (p->waiting.count > first && !accept(p, ','))
            return fail(p, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
        if (!parse_item(p, depth, is_object))
            return false;
    }
    uint32_t count = p->waiting.count - first;
    sb_datum *items = count ? sb_clone(p->arena, p->waiting.at + first, count, sizeof *items) : NULL;
    p->waiting.count = first;
    *holder = (sb_datum){is_object ? SB_JSON_OBJECT : SB_JSON_ARRAY, is_object ? count / 2 : count, {.items = items}};
    if (is_object && count > 2 * FEW_MEMBERS)
        qsort(items, holder->count, 2 * sizeof *items, compare_members);
    return true;
}

// JSON has no plus sign, no leading zero, and a digit on each side of a point.
static bool parse_number(parser *p, sb_datum *value) {
    *value = (sb_datum){SB_JSON_NUMBER};
    const char *digits = p->at + (*p->at == '-');
    if (!sb_is_digit(*digits))
        return fail(p, "expected a value");
    size_t size = sb_number_scan(sb_str_between(p->at, p->end), &value->number);
    const char *point = memchr(p->at, '.', size);
    if (!size || (digits[0] == '0' && sb_is_digit(digits[1])) || (point && !sb_is_digit(point[1])))
        return fail(p, size ? "a number is wrongly written" : "a number is too large");
    p->at += size;
    return true;
}

static bool parse_value(parser *p, uint32_t depth, sb_datum *value) {
    static const char *const words[] = {[SB_JSON_NULL] = "null", [SB_JSON_FALSE] = "false", [SB_JSON_TRUE] = "true"};
    if (accept(p, '"'))
        return parse_string(p, value);
    if (*p->at == '{' || *p->at == '[')
        return parse_items(p, depth + 1, value);
    for (sb_json_kind kind = SB_JSON_NULL; kind <= SB_JSON_TRUE; kind++) {
        if (*p->at == *words[kind] && strncmp(p->at, words[kind], strlen(words[kind])) == 0) {
            p->at += strlen(words[kind]);
            *value = (sb_datum){kind};
            return true;
        }
    }
    return parse_number(p, value);
}

const sb_datum *sb_json_parse(sb_arena *arena, sb_str text, sb_json_fault *fault) {
    char *copy = sb_str_copy(arena, text);
    sb_arena *scratch = sb_arena_child(arena);
    parser p = {arena, scratch, copy, copy + text.size, .character.arena = scratch, .fault = fault};
    *fault = (sb_json_fault){0};
    sb_datum *root = SB_NEW(arena, sb_datum, 1);
    if (parse_value(&p, 0, root)) {
        skip_blanks(&p);
        fault->problem = p.at == p.end ? NULL : "something follows its end";
    }
    if (fault->problem) {
        fault->offset = (size_t)(p.at - copy);
        sb_location where = sb_text_locate(NULL, text, sb_str_skip(text, fault->offset).at);
        fault->line = where.line;
        fault->column = where.column;
    }
    sb_arena_free(scratch);
    return fault->problem ? NULL : root;
}
