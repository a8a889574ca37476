#include "formats/gltf/records.h"

#include "builder/formula_build.h"
#include "builder/formula_text.h"
#include "io/base64.h"

#include <float.h>

const sb_schema *sb_asset_item_schema(const char *list) {
    const sb_field *field = sb_asset_schema.fields;
    while (strcmp(field->key, list) != 0)
        field++;
    return field->record;
}

static size_t item_size(const sb_field *field) {
    static const size_t sizes[] = {
        [SB_FIELD_BOOL] = sizeof(bool), [SB_FIELD_U8] = 1,  [SB_FIELD_U32] = 4, [SB_FIELD_I32] = 4,
        [SB_FIELD_INDEX] = 4,           [SB_FIELD_F32] = 4, [SB_FIELD_F64] = 8, [SB_FIELD_TEXT] = sizeof(char *)};
    return field->type == SB_FIELD_RECORD ? field->record->size : sizes[field->type];
}

// Every SB_ARRAY has the layout of sb_bytes.
static sb_bytes items_of(const sb_field *field, const void *record) {
    const uint8_t *at = (const uint8_t *)record + field->offset;
    sb_bytes items = sb_bytes_of(at, field->size / item_size(field));
    if (field->shape != SB_SHAPE_FIXED)
        memcpy(&items, at, sizeof items);
    return items;
}

static bool is_channel(const sb_field *field) {
    return field->type == SB_FIELD_U32 && strcmp(field->key, "channel") == 0;
}

// ---- Writing

static bool is_zero(const sb_field *field, const void *record) {
    sb_bytes items = items_of(field, record);
    if (field->shape != SB_SHAPE_FIXED)
        return !items.count;
    if (field->type != SB_FIELD_RECORD) {
        for (size_t i = 0; i < field->size; i++)
            if (items.at[i] != (field->type == SB_FIELD_INDEX ? 0xFF : 0))
                return false;
        return !is_channel(field);
    }
    for (size_t item = 0; item < items.count; item++)
        for (size_t i = 0; i < field->record->field_count; i++)
            if (!is_zero(&field->record->fields[i], items.at + item * field->record->size))
                return false;
    return true;
}

static void put_item(sb_json *json, const char *key, const sb_field *field, const void *item, const sb_asset *asset) {
    switch ((sb_field_type)field->type) {
    case SB_FIELD_BOOL: sb_json_bool(json, key, *(const bool *)item); break;
    case SB_FIELD_U8: sb_json_integer(json, key, *(const uint8_t *)item); break;
    case SB_FIELD_U32:
    case SB_FIELD_INDEX:
        if (is_channel(field))
            sb_json_string(json, key, sb_channel_name(*(const sb_channel *)item));
        else
            sb_json_integer(json, key, *(const uint32_t *)item);
        break;
    case SB_FIELD_I32: sb_json_integer(json, key, *(const int32_t *)item); break;
    case SB_FIELD_F32: sb_json_float(json, key, *(const float *)item); break;
    case SB_FIELD_F64: sb_json_number(json, key, *(const double *)item + 0.0); break;
    case SB_FIELD_TEXT: sb_json_string(json, key, *(const char *const *)item); break;
    case SB_FIELD_RECORD:
        sb_json_object(json, key);
        sb_put_fields(json, field->record, item, asset);
        sb_json_end_object(json);
        break;
    }
}

void sb_put_fields(sb_json *json, const sb_schema *schema, const void *record, const sb_asset *asset) {
    sb_arena *arena = json->out->arena;
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (is_zero(field, record))
            continue;
        sb_bytes items = items_of(field, record);
        const sb_formula formula = {.at = (sb_op *)(void *)items.at, .count = items.count};
        if (field->shape == SB_SHAPE_BLOB) {
            items.count *= field->size;
            sb_json_string(json, field->key, sb_base64_encode(arena, items));
        } else if (field->record == &sb_op_schema && !sb_formula_uses(&formula, SB_OP_RANDOM_ONCE)) {
            // A formula with a one-time random draw is not written as text, which would lose the draw's index.
            sb_json_string(json, field->key, sb_formula_print(arena, asset, &formula));
        } else if (field->shape == SB_SHAPE_FIXED && items.count == 1) {
            put_item(json, field->key, field, items.at, asset);
        } else {
            sb_json_array(json, field->key);
            for (size_t i = 0; i < items.count; i++)
                put_item(json, NULL, field, items.at + i * item_size(field), asset);
            sb_json_end_array(json);
        }
    }
}

// ---- Reading

static bool take_whole(const sb_datum *value, double low, double high, double *number) {
    *number = sb_datum_number(value);
    if (sb_datum_is(value, SB_JSON_NUMBER) && *number >= low && *number <= high && *number == floor(*number))
        return true;
    *number = 0;
    return false;
}

static bool take_channel(const sb_datum *value, sb_channel *channel) {
    for (*channel = 0; sb_datum_is(value, SB_JSON_STRING) && *channel < SB_CHANNEL_COUNT; ++*channel)
        if (strcmp(sb_channel_name(*channel), sb_datum_text(value)) == 0)
            return true;
    *channel = 0;
    return false;
}

// `value` may be NULL, for zero. Returns false if it is of the wrong kind.
static bool take_item(sb_field_reader *reader, const sb_datum *value, const sb_field *field, void *item) {
    double number = sb_datum_number(value);
    bool right = false;
    switch ((sb_field_type)field->type) {
    case SB_FIELD_BOOL:
        *(bool *)item = sb_datum_is(value, SB_JSON_TRUE);
        return sb_datum_is(value, SB_JSON_TRUE) || sb_datum_is(value, SB_JSON_FALSE);
    case SB_FIELD_U8:
        right = take_whole(value, 0, UINT8_MAX, &number);
        *(uint8_t *)item = (uint8_t)number;
        return right;
    case SB_FIELD_U32:
    case SB_FIELD_INDEX:
        if (is_channel(field))
            return take_channel(value, item);
        right = take_whole(value, 0, UINT32_MAX, &number);
        *(uint32_t *)item = right || field->type == SB_FIELD_U32 ? (uint32_t)number : SB_NONE;
        return right;
    case SB_FIELD_I32:
        right = take_whole(value, INT32_MIN, INT32_MAX, &number);
        *(int32_t *)item = (int32_t)number;
        return right;
    case SB_FIELD_F32:
        *(float *)item = (float)sb_clamp(number, -FLT_MAX, FLT_MAX);
        return sb_datum_is(value, SB_JSON_NUMBER);
    case SB_FIELD_F64: *(double *)item = number; return sb_datum_is(value, SB_JSON_NUMBER);
    case SB_FIELD_TEXT:
        *(const char **)item = sb_datum_is(value, SB_JSON_STRING) ? sb_copy(reader->arena, sb_datum_text(value)) : NULL;
        return sb_datum_is(value, SB_JSON_STRING);
    case SB_FIELD_RECORD: sb_take_fields(reader, value, field->record, item); return sb_datum_is(value, SB_JSON_OBJECT);
    }
    return false;
}

static bool take_items(sb_field_reader *reader, const sb_datum *array, const sb_field *field, sb_bytes items) {
    bool right = sb_datum_is(array, SB_JSON_ARRAY) && sb_datum_count(array) == items.count;
    for (size_t i = 0; i < items.count; i++)
        right &= take_item(reader, sb_datum_item(array, i), field, items.at + i * item_size(field));
    return right;
}

static bool take_list(sb_field_reader *reader, const sb_datum *value, const sb_field *field, sb_bytes *items) {
    sb_str text = {sb_datum_text(value), sb_datum_is(value, SB_JSON_STRING) ? value->count : 0};
    if (field->shape == SB_SHAPE_BLOB) {
        bool right = text.at && sb_base64_decode(reader->arena, text, items);
        items->count /= field->size;
        return right;
    }
    if (field->record == &sb_op_schema && text.at) {
        if (!reader->builder)
            return true;
        sb_formula formula =
            sb_formula_parse(reader->builder, &sb_native_dialect, text, reader->diags, SB_WARNING, reader->where);
        *items = sb_bytes_of(formula.at, formula.count);
        return formula.count > 0;
    }
    *items = sb_bytes_of(sb_alloc(reader->arena, sb_datum_count(value), item_size(field)), sb_datum_count(value));
    return take_items(reader, value, field, *items);
}

void sb_take_fields(sb_field_reader *reader, const sb_datum *object, const sb_schema *schema, void *record) {
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        const sb_datum *value = sb_datum_get(object, field->key);
        sb_bytes items = {0};
        bool right;
        if (field->shape == SB_SHAPE_FIXED) {
            items = items_of(field, record);
            right =
                items.count == 1 ? take_item(reader, value, field, items.at) : take_items(reader, value, field, items);
        } else {
            right = value && take_list(reader, value, field, &items);
            memcpy((uint8_t *)record + field->offset, &items, sizeof items);
        }
        if (value && !right && !reader->fault)
            reader->fault = field->key;
    }
}
