// Reads JSON into a tree in an arena. A scenery in glTF has millions of values, so none has an allocation of its own.
#pragma once

#include "base/str.h"

#define SB_LIMIT_JSON_DEPTH 2048U

typedef enum sb_json_kind {
    SB_JSON_NULL,
    SB_JSON_FALSE,
    SB_JSON_TRUE,
    SB_JSON_NUMBER,
    SB_JSON_STRING,
    SB_JSON_ARRAY,
    SB_JSON_OBJECT,
} sb_json_kind;

typedef struct sb_datum {
    sb_json_kind kind;
    uint32_t count; // of a string's bytes, an array's items or an object's members
    union {
        double number;                // finite
        const char *text;             // valid UTF-8, terminated, with no NUL inside
        const struct sb_datum *items; // of an object: each key, and then its value
    };
} sb_datum;

typedef struct sb_json_fault {
    const char *problem;
    bool too_deep;
    size_t offset;
    uint32_t line, column;
} sb_json_fault;

// The text is not needed afterwards. Returns NULL, and fills in `fault`, unless it is exactly one value by RFC 8259.
const sb_datum *sb_json_parse(sb_arena *arena, sb_str text, sb_json_fault *fault);

// All of these take NULL, or a value of another kind, and then give NULL, 0 or false.

static inline bool sb_datum_is(const sb_datum *datum, sb_json_kind kind) {
    return datum && datum->kind == kind;
}
static inline double sb_datum_number(const sb_datum *datum) {
    return sb_datum_is(datum, SB_JSON_NUMBER) ? datum->number : 0;
}
static inline const char *sb_datum_text(const sb_datum *datum) {
    return sb_datum_is(datum, SB_JSON_STRING) ? datum->text : NULL;
}
static inline size_t sb_datum_count(const sb_datum *array) {
    return sb_datum_is(array, SB_JSON_ARRAY) ? array->count : 0;
}
static inline const sb_datum *sb_datum_item(const sb_datum *array, size_t index) {
    return index < sb_datum_count(array) ? &array->items[index] : NULL;
}

// If several members have the key, this finds the last.
const sb_datum *sb_datum_find(const sb_datum *object, sb_str key);
static inline const sb_datum *sb_datum_get(const sb_datum *object, const char *key) {
    return sb_datum_find(object, sb_str_of(key));
}
