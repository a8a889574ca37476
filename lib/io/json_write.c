#include "io/json_write.h"

#include "base/diag.h"
#include "base/number.h"
#include "base/unicode.h"

#include <math.h>

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '<';
}

static void put_string(sb_writer *out, const char *text) {
    sb_put_u8(out, '"');
    for (sb_str rest = sb_str_of(text); rest.size;) {
        size_t plain = 0;
        while (is_plain(rest.at[plain]))
            plain++;
        sb_put(out, rest.at, plain);
        rest = sb_str_skip(rest, plain);
        if (!rest.size)
            break;
        uint32_t c = sb_utf8_take(&rest);
        if (c == '"' || c == '\\')
            sb_put_text(out, c == '"' ? "\\\"" : "\\\\");
        else if (sb_is_control(c) || (c == '<' && rest.size && strchr("/!", rest.at[0])))
            sb_print(out, "\\u%04x", c);
        else
            sb_put_utf8(out, c == SB_NONE ? SB_REPLACEMENT_CHARACTER : c);
    }
    sb_put_u8(out, '"');
}

static void break_line(sb_json *json) {
    if (json->indent)
        sb_print(json->out, "\n%*s", (int)json->depth * 2, "");
}

static void begin_item(sb_json *json, const char *key) {
    if (json->depth && json->has_item)
        sb_put_u8(json->out, ',');
    if (json->depth)
        break_line(json);
    if (key) {
        put_string(json->out, key);
        sb_put_text(json->out, json->indent ? ": " : ":");
    }
    json->has_item = true;
}

static void open_bracket(sb_json *json, const char *key, uint8_t bracket) {
    begin_item(json, key);
    sb_put_u8(json->out, bracket);
    json->depth++;
    json->has_item = false;
}

static void close_bracket(sb_json *json, uint8_t bracket) {
    json->depth--;
    if (json->has_item)
        break_line(json);
    sb_put_u8(json->out, bracket);
    json->has_item = true;
}

void sb_json_object(sb_json *json, const char *key) {
    open_bracket(json, key, '{');
}

void sb_json_end_object(sb_json *json) {
    close_bracket(json, '}');
}

void sb_json_array(sb_json *json, const char *key) {
    open_bracket(json, key, '[');
}

void sb_json_end_array(sb_json *json) {
    close_bracket(json, ']');
}

void sb_json_raw(sb_json *json, const char *key, sb_str value) {
    begin_item(json, key);
    sb_put_str(json->out, value);
}

void sb_json_string(sb_json *json, const char *key, const char *text) {
    begin_item(json, key);
    if (text)
        put_string(json->out, text);
    else
        sb_put_text(json->out, "null");
}

void sb_json_number(sb_json *json, const char *key, double value) {
    sb_json_raw(json, key, sb_str_of(isfinite(value) ? sb_number_text(value).at : "null"));
}

void sb_json_float(sb_json *json, const char *key, float value) {
    sb_json_raw(json, key, sb_str_of(isfinite(value) ? sb_float_text(value).at : "null"));
}

void sb_json_integer(sb_json *json, const char *key, int64_t value) {
    begin_item(json, key);
    if (value >= INT32_MIN && value <= UINT32_MAX)
        sb_put_text(json->out, sb_number_text((double)value).at);
    else
        sb_print(json->out, "%lld", (long long)value);
}

void sb_json_bool(sb_json *json, const char *key, bool value) {
    sb_json_raw(json, key, sb_str_of(value ? "true" : "false"));
}

static void put_diag(sb_json *json, const sb_diag *diag) {
    sb_json_object(json, NULL);
    sb_json_string(json, "severity", sb_severity_name(diag->severity));
    sb_json_string(json, "code", diag->code);
    if (diag->where.file)
        sb_json_string(json, "file", diag->where.file);
    if (diag->where.line)
        sb_json_integer(json, "line", diag->where.line);
    if (diag->where.column)
        sb_json_integer(json, diag->where.line ? "column" : "byte", diag->where.column);
    if (diag->node) {
        sb_json_string(json, "node", diag->node);
        sb_json_string(json, "feature", diag->feature);
    }
    sb_json_string(json, "message", diag->message);
    sb_json_integer(json, "count", diag->count);
    sb_json_end_object(json);
}

void sb_json_findings(sb_json *json, const char *key, sb_findings findings) {
    sb_json_array(json, key);
    SB_EACH (const sb_diag, diag, findings)
        put_diag(json, diag);
    sb_json_end_array(json);
}

void sb_json_diags(sb_json *json, const char *key, const sb_diags *diags) {
    sb_json_findings(json, key, sb_findings_of(json->out->arena, diags, 0));
}

void sb_json_code_counts(sb_json *json, const char *key, sb_code_counts counts) {
    sb_json_array(json, key);
    SB_EACH (const sb_code_count, row, counts) {
        sb_json_object(json, NULL);
        sb_json_string(json, "severity", sb_severity_name(row->severity));
        sb_json_string(json, "code", row->code);
        sb_json_integer(json, "count", row->count);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
}
