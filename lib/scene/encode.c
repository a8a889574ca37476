#include "scene/encode.h"

static uint64_t present_fields(const sb_schema *schema, const void *record);

static bool is_zero(const sb_field *field, const void *record) {
    sb_any_array items = sb_field_items(field, record);
    if (field->shape != SB_SHAPE_FIXED)
        return !items.count;
    size_t step = field->record ? field->record->size : 1;
    uint8_t zero = field->type == SB_FIELD_INDEX ? 0xFF : 0;
    for (size_t offset = 0; offset < field->size; offset += step)
        if (field->record ? present_fields(field->record, items.at + offset) != 0 : (uint8_t)items.at[offset] != zero)
            return false;
    return true;
}

static uint64_t present_fields(const sb_schema *schema, const void *record) {
    uint64_t present = 0;
    for (size_t i = 0; i < schema->field_count; i++)
        present |= (uint64_t)!is_zero(&schema->fields[i], record) << i;
    return present;
}

static void put_text(sb_writer *out, const char *text) {
    sb_put_varint(out, text ? strlen(text) + 1 : 0);
    sb_put_text(out, text ? text : "");
}

static void encode_item(sb_writer *out, const sb_field *field, const void *item, sb_blob_store *store) {
    const uint32_t *word = item;
    switch ((sb_field_type)field->type) {
    case SB_FIELD_U32: sb_put_varint(out, *word); break;
    case SB_FIELD_INDEX: sb_put_varint(out, (uint32_t)(*word + 1)); break;
    case SB_FIELD_I32: sb_put_varint(out, (uint32_t)(*word >> 31 ? ~(*word << 1) : *word << 1)); break;
    case SB_FIELD_TEXT: put_text(out, *(const char *const *)item); break;
    case SB_FIELD_RECORD: sb_encode(out, field->record, item, store); break;
    default: sb_put(out, item, sb_field_item_size(field));
    }
}

static void encode_field(sb_writer *out, const sb_field *field, const void *record, sb_blob_store *store) {
    sb_any_array items = sb_field_items(field, record);
    size_t size = sb_field_item_size(field);
    if (field->shape == SB_SHAPE_BLOB) {
        if (items.count * size > SB_LIMIT_FILE_BYTES)
            sb_out_of_memory(out->arena);
        sb_bytes bytes = sb_bytes_of(items.at, items.count * size);
        sb_put_varint(out, store ? store->put(store, bytes, size) : bytes.count);
        sb_put(out, bytes.at, store ? 0 : bytes.count);
        return;
    }
    if (field->shape == SB_SHAPE_LIST)
        sb_put_varint(out, items.count);
    for (size_t i = 0; i < items.count; i++)
        encode_item(out, field, items.at + i * size, store);
}

void sb_encode(sb_writer *out, const sb_schema *schema, const void *record, sb_blob_store *store) {
    uint64_t present = present_fields(schema, record);
    sb_put_varint(out, present);
    for (size_t i = 0; i < schema->field_count; i++)
        if (present >> i & 1)
            encode_field(out, &schema->fields[i], record, store);
}
