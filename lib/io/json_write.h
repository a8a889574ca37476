// Writes JSON as it goes, with no tree in between.
#pragma once

#include "base/bytes.h"
#include "base/findings.h"

// Start from {.out = &writer}.
typedef struct sb_json {
    sb_writer *out;
    bool indent;
    uint32_t depth;
    bool has_item; // the innermost array or object is not empty
} sb_json;

// `key` names the value in an object, and is NULL in an array and at the top.
void sb_json_object(sb_json *json, const char *key);
void sb_json_end_object(sb_json *json);
void sb_json_array(sb_json *json, const char *key);
void sb_json_end_array(sb_json *json);

// Whatever the bytes, the result is valid, and safe inside an HTML script element. NULL is null.
void sb_json_string(sb_json *json, const char *key, const char *text);
// Writes the shortest text that reads back exactly. NaN and infinity are null.
void sb_json_number(sb_json *json, const char *key, double value);
void sb_json_float(sb_json *json, const char *key, float value);
void sb_json_integer(sb_json *json, const char *key, int64_t value);
void sb_json_bool(sb_json *json, const char *key, bool value);
// Writes `value`, which is JSON already, as it is.
void sb_json_raw(sb_json *json, const char *key, sb_str value);

// A list of diagnostics as an array of objects, with the fields of sb_diag. Those that do not apply are left out.
void sb_json_diags(sb_json *json, const char *key, const sb_diags *diags);
void sb_json_findings(sb_json *json, const char *key, sb_findings findings);
// An array of objects with `severity`, `code` and `count`.
void sb_json_code_counts(sb_json *json, const char *key, sb_code_counts counts);
