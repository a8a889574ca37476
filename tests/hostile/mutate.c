#include "hostile/mutate.h"

#include "base/hash.h"
#include "formats/format.h"
#include "runtime/machine.h"
#include "scene/encode.h"
#include "scene/stored_world.h"

#include <float.h>

typedef struct mutator {
    sb_arena *arena;
    uint64_t *random;
} mutator;

static uint32_t below(const mutator *m, size_t limit) {
    return (uint32_t)(sb_random_next(m->random) % limit);
}

#define ANY(m, array) ((array)[below(m, SB_COUNT(array))])

static const double reals[] = {0, 1, -1, 0.5, 1e-5, 1e-30, 5e-324, 3e9, -1e19, 1e29, 1e154, -1e300, DBL_MAX};
static const float floats[] = {0, -1, 1e-20F, 1e-45F, 3e9F, 1e20F, -9e29F, FLT_MAX, -FLT_MAX, INFINITY, NAN};
static const uint32_t integers[] = {0, 1, 2, 3, 255, 256, 65535, 65536, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFE, SB_NONE};

static sb_bytes spliced(const mutator *m, sb_bytes bytes, size_t start, size_t end, sb_str with) {
    sb_writer out = {.arena = m->arena};
    sb_put(&out, bytes.at, start);
    sb_put_str(&out, with);
    sb_put(&out, bytes.at + end, bytes.count - end);
    return out.bytes;
}

// ---- Text and binary files

static bool is_numeric(uint8_t c) {
    return sb_is_digit((char)c) || c == '.' || c == '-';
}

static sb_bytes change_number(const mutator *m, sb_bytes text) {
    static const char *const numbers[] = {
        "0",     "-1",     "1",          "2",           "0.5",   "1e-9",  "1e-40", "1e-200", "1e-320",
        "256",   "65536",  "1e9",        "-1e12",       "1e19",  "-9e29", "3e38",  "-1e39",  "1e154",
        "1e300", "-1e308", "2147483647", "-2147483648", "1e999", "nan",   "inf",   "",       "4294967295",
    };
    size_t start = below(m, text.count);
    while (start < text.count && !sb_is_digit((char)text.at[start]))
        start++;
    size_t end = start;
    while (end < text.count && (is_numeric(text.at[end]) || text.at[end] == 'e'))
        end++;
    while (start && is_numeric(text.at[start - 1]))
        start--;
    return spliced(m, text, start, end, sb_str_of(ANY(m, numbers)));
}

static sb_str any_line(const mutator *m, sb_bytes text) {
    size_t start = below(m, text.count), end = start;
    while (start && text.at[start - 1] != '\n')
        start--;
    while (end < text.count && text.at[end++] != '\n')
        continue;
    return (sb_str){(const char *)text.at + start, end - start};
}

static sb_bytes change_line(const mutator *m, sb_bytes text) {
    sb_str line = any_line(m, text);
    size_t start = (size_t)(line.at - (const char *)text.at);
    return below(m, 3) ? spliced(m, text, start, start, any_line(m, text))
                       : spliced(m, text, start, start + line.size, SB_STR(""));
}

static sb_bytes change_word(const mutator *m, sb_bytes bytes) {
    double real = ANY(m, reals);
    float single = ANY(m, floats);
    uint32_t integer = ANY(m, integers);
    const sb_str words[] = {SB_KEY(real), SB_KEY(single), SB_KEY(integer)};
    sb_str word = ANY(m, words);
    size_t start = below(m, bytes.count) & (below(m, 2) ? ~3U : ~0U);
    return spliced(m, bytes, start, SB_MIN(start + word.size, bytes.count), word);
}

// ---- Records

static void change_record(const mutator *m, const sb_schema *schema, void *record);

static sb_bytes change_encoded(const mutator *m, const sb_schema *schema, sb_bytes bytes) {
    void *record = sb_alloc(m->arena, 1, schema->size);
    if (sb_decode(m->arena, bytes, schema, record, NULL) != SB_DECODED)
        return bytes;
    change_record(m, schema, record);
    sb_writer out = {.arena = m->arena};
    sb_encode(&out, schema, record, NULL);
    return out.bytes;
}

static uint32_t any_integer(const mutator *m) {
    return below(m, 3) ? below(m, 1U << below(m, 7)) : ANY(m, integers);
}

static void change_item(const mutator *m, const sb_field *field, void *item) {
    static const char *const texts[] = {NULL, "", "a", "A", "a/b", "a[1]", "../a", "time"};
    switch ((sb_field_type)field->type) {
    case SB_FIELD_BOOL: *(bool *)item = !*(bool *)item; break;
    case SB_FIELD_U8: *(uint8_t *)item = (uint8_t)below(m, below(m, 2) ? 8 : 256); break;
    case SB_FIELD_F32: *(float *)item = ANY(m, floats); break;
    case SB_FIELD_F64: *(double *)item = ANY(m, reals); break;
    case SB_FIELD_TEXT: *(const char **)item = ANY(m, texts); break;
    case SB_FIELD_RECORD: change_record(m, field->record, item); break;
    default: *(uint32_t *)item = any_integer(m); break;
    }
}

// Empties a list, or loses its last item, or repeats one.
static void change_length(const mutator *m, const sb_field *field, void *record) {
    sb_any_array items = sb_field_items(field, record);
    size_t size = sb_field_item_size(field);
    char *grown = sb_alloc(m->arena, (size_t)items.count + 1, size);
    if (items.count) {
        memcpy(grown, items.at, items.count * size);
        memcpy(grown + items.count * size, items.at + below(m, items.count) * size, size);
    }
    const uint32_t counts[] = {0, items.count - 1, items.count + 1, items.count + 1};
    items = (sb_any_array){grown, items.count ? ANY(m, counts) : 1};
    memcpy((char *)record + field->offset, &items, sizeof items);
}

// Lists with something in them are the likeliest to be picked, since they hold the most.
static const sb_field *pick_field(const mutator *m, const sb_schema *schema, const void *record) {
    const sb_field *picked = NULL;
    size_t total = 0;
    for (const sb_field *field = schema->fields; field < schema->fields + schema->field_count; field++) {
        bool holds_more = field->shape == SB_SHAPE_LIST || field->record == &sb_scene_schema;
        size_t weight = holds_more && sb_field_items(field, record).count ? 6 : 1;
        weight *= weight > 1 && (strcmp(field->key, "assets") == 0 || strcmp(field->key, "machines") == 0) ? 6 : 1;
        picked = below(m, total += weight) < weight ? field : picked;
    }
    return picked;
}

static bool is_machine(const sb_schema *schema) {
    for (size_t i = 0; i < sb_asset_schema.field_count; i++)
        if (sb_asset_schema.fields[i].offset == offsetof(sb_asset, machines))
            return sb_asset_schema.fields[i].record == schema;
    return false;
}

static void change_record(const mutator *m, const sb_schema *schema, void *record) {
    sb_machine *machine = record;
    const sb_machine_type *type = is_machine(schema) && machine->kind ? sb_machine_type_find(machine->kind) : NULL;
    if (type) {
        machine->data = change_encoded(m, type->schema, machine->data);
        return;
    }
    if (schema == &sb_stored_cell_schema) {
        sb_stored_cell *cell = record;
        cell->sites = change_encoded(m, &sb_stored_sites_schema, cell->sites);
        return;
    }
    const sb_field *field = pick_field(m, schema, record);
    sb_any_array items = sb_field_items(field, record);
    size_t size = sb_field_item_size(field);
    if (field->shape != SB_SHAPE_FIXED && (!items.count || below(m, 10) == 0))
        change_length(m, field, record);
    else if (field->shape != SB_SHAPE_BLOB)
        change_item(m, field, items.at + below(m, items.count) * size);
    else if (size == sizeof(uint32_t) && below(m, 2))
        ((uint32_t *)(void *)items.at)[below(m, items.count)] = any_integer(m);
    else if (size % sizeof(float) == 0)
        memcpy(items.at + below(m, items.count * size / sizeof(float)) * sizeof(float), &ANY(m, floats), sizeof(float));
    else
        items.at[below(m, items.count * size)] = (char)below(m, 128);
}

sb_bytes mutate(sb_arena *arena, sb_output input, uint64_t *random) {
    const mutator m = {arena, random};
    if (!input.bytes.count)
        return input.bytes;
    if (sb_has_extension(input.path, "scene"))
        return change_encoded(&m, &sb_scene_schema, input.bytes);
    if (sb_has_extension(input.path, "world"))
        return change_encoded(&m, &sb_stored_world_schema, input.bytes);
    if (memchr(input.bytes.at, 0, SB_MIN(input.bytes.count, 64)))
        return change_word(&m, input.bytes);
    return below(&m, 4) ? change_number(&m, input.bytes) : change_line(&m, input.bytes);
}
