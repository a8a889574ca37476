// Walking and decoding; the encoder has a file of its own, which a player does not link.
#include "scene/schema.h"

#include "base/unicode.h"

#include <math.h>

size_t sb_field_item_size(const sb_field *field) {
    static const uint8_t sizes[] = {
        [SB_FIELD_BOOL] = sizeof(bool), [SB_FIELD_U8] = 1,  [SB_FIELD_U32] = 4, [SB_FIELD_I32] = 4,
        [SB_FIELD_INDEX] = 4,           [SB_FIELD_F32] = 4, [SB_FIELD_F64] = 8, [SB_FIELD_TEXT] = sizeof(char *),
    };
    return field->shape == SB_SHAPE_BLOB ? field->size : field->record ? field->record->size : sizes[field->type];
}

sb_any_array sb_field_items(const sb_field *field, const void *record) {
    sb_any_array items = {.at = (char *)record + field->offset};
    if (field->shape != SB_SHAPE_FIXED) {
        memcpy(&items, (const char *)record + field->offset, sizeof items);
        return items;
    }
    uint32_t size = (uint32_t)sb_field_item_size(field);
    items.count = field->size == size ? 1 : field->size / size; // most are single, and dividing is slow
    return items;
}

void sb_visit_fields(const sb_schema *schema, void *record, sb_field_visitor *visit, void *context) {
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (!field->record) {
            visit(context, field, record);
            continue;
        }
        sb_any_array items = sb_field_items(field, record);
        for (size_t i = 0; i < items.count; i++)
            sb_visit_fields(field->record, items.at + i * field->record->size, visit, context);
    }
}

static bool are_sound(sb_field_type type, sb_any_array items) {
    bool sound = true;
    for (size_t i = 0; type == SB_FIELD_F32 && i < items.count; i++)
        sound &= isfinite(((const float *)items.at)[i]) != 0;
    for (size_t i = 0; type == SB_FIELD_F64 && i < items.count; i++)
        sound &= isfinite(((const double *)items.at)[i]) != 0;
    for (size_t i = 0; type == SB_FIELD_TEXT && i < items.count; i++) {
        const char *text = ((const char *const *)items.at)[i];
        sound &= !text || sb_utf8_is_valid(sb_str_of(text));
    }
    return sound;
}

const char *sb_unsound_field(const sb_schema *schema, const void *record) {
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        if (field->type < SB_FIELD_F32)
            continue;
        sb_any_array items = sb_field_items(field, record);
        if (!field->record && !are_sound(field->type, items))
            return field->key;
        for (size_t i = 0; field->record && i < items.count; i++) {
            const char *inner = sb_unsound_field(field->record, items.at + i * field->record->size);
            if (inner)
                return inner;
        }
    }
    return NULL;
}

// ---- Decoding

typedef struct decoder {
    sb_arena *arena;
    sb_reader in;
    sb_blob_store *store;
    uint64_t budget;    // bytes of lists: one byte of input can stand for a large struct
    sb_decoded failure; // what `in.failed` means
} decoder;

static void decode_fields(decoder *d, const sb_schema *schema, char *record, uint64_t present);

static void give_up(decoder *d, sb_decoded why) {
    d->failure = d->in.failed ? d->failure : why;
    d->in.failed = true;
}

static uint32_t take_u32(decoder *d) {
    uint64_t value = sb_take_varint(&d->in);
    d->in.failed |= value > UINT32_MAX;
    return (uint32_t)value;
}

static const char *take_text(decoder *d) {
    uint32_t size = take_u32(d);
    if (!size--)
        return NULL;
    const char *at = (const char *)sb_take(&d->in, size, 1);
    d->in.failed |= !at || memchr(at, 0, size);
    return at ? sb_str_copy(d->arena, (sb_str){at, size}) : NULL;
}

static void decode_item(decoder *d, const sb_field *field, void *item) {
    uint32_t zigzag;
    switch ((sb_field_type)field->type) {
    case SB_FIELD_BOOL: *(bool *)item = sb_take_u8(&d->in) != 0; break;
    case SB_FIELD_U32: *(uint32_t *)item = take_u32(d); break;
    case SB_FIELD_INDEX: *(uint32_t *)item = take_u32(d) - 1; break;
    case SB_FIELD_I32:
        zigzag = take_u32(d);
        *(uint32_t *)item = zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1;
        break;
    case SB_FIELD_TEXT: *(const char **)item = take_text(d); break;
    default: decode_fields(d, field->record, item, sb_take_varint(&d->in)); break;
    }
}

// Bytes and floats are stored as they lie in memory.
static void decode_items(decoder *d, const sb_field *field, sb_any_array items, size_t size) {
    if (field->type == SB_FIELD_U8 || field->type == SB_FIELD_F32 || field->type == SB_FIELD_F64) {
        const uint8_t *stored = sb_take(&d->in, items.count, size);
        if (stored && items.count)
            memcpy(items.at, stored, items.count * size);
    } else {
        for (size_t i = 0; i < items.count && !d->in.failed; i++)
            decode_item(d, field, items.at + i * size);
    }
    d->in.failed = d->in.failed || !are_sound(field->type, items);
}

static sb_any_array take_blob(decoder *d, size_t item_size) {
    sb_bytes bytes = {0};
    uint32_t number = take_u32(d);
    if (d->store) {
        d->in.failed = d->in.failed || !d->store->get(d->store, number, &bytes);
    } else {
        const uint8_t *at = sb_take(&d->in, number, 1);
        bytes = at ? sb_bytes_of(sb_clone(d->arena, at, number, 1), number) : bytes;
    }
    d->in.failed |= bytes.count % item_size != 0;
    return (sb_any_array){.at = (char *)bytes.at, .count = (uint32_t)(bytes.count / item_size)};
}

static sb_any_array take_list(decoder *d, size_t item_size) {
    uint32_t count = take_u32(d);
    d->in.failed |= count > sb_reader_left(&d->in);
    if ((uint64_t)count * item_size > d->budget)
        give_up(d, SB_DECODED_TOO_LARGE);
    if (d->in.failed)
        return (sb_any_array){0};
    d->budget -= (uint64_t)count * item_size;
    return (sb_any_array){.at = sb_alloc(d->arena, count, item_size), .count = count};
}

static void clear_field(decoder *d, const sb_field *field, char *record) {
    char *at = record + field->offset;
    if (field->shape != SB_SHAPE_FIXED)
        memset(at, 0, sizeof(sb_any_array));
    else if (!field->record)
        memset(at, field->type == SB_FIELD_INDEX ? 0xFF : 0, field->size);
    else
        for (size_t offset = 0; offset < field->size; offset += field->record->size)
            decode_fields(d, field->record, at + offset, 0);
}

static void decode_field(decoder *d, const sb_field *field, char *record) {
    size_t size = sb_field_item_size(field);
    if (field->shape != SB_SHAPE_FIXED) {
        sb_any_array array = field->shape == SB_SHAPE_BLOB ? take_blob(d, size) : take_list(d, size);
        memcpy(record + field->offset, &array, sizeof array);
    }
    if (field->shape != SB_SHAPE_BLOB)
        decode_items(d, field, sb_field_items(field, record), size);
}

static void decode_fields(decoder *d, const sb_schema *schema, char *record, uint64_t present) {
    if (schema->field_count < 64 && present >> schema->field_count)
        give_up(d, SB_DECODED_TOO_NEW);
    for (size_t i = 0; i < schema->field_count; i++)
        (present >> i & 1 ? decode_field : clear_field)(d, &schema->fields[i], record);
}

sb_decoded sb_decode(sb_arena *arena, sb_bytes bytes, const sb_schema *schema, void *record, sb_blob_store *store) {
    decoder d = {arena, sb_reader_of(bytes), store, SB_LIMIT_INSTANCE_BYTES, SB_DECODED_DAMAGED};
    decode_fields(&d, schema, record, sb_take_varint(&d.in));
    return d.in.failed || sb_reader_left(&d.in) ? d.failure : SB_DECODED;
}
