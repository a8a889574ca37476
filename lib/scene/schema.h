// Structs described as tables, so that one encoder and one decoder serve the scene and every machine's data.
//
// A record is a varint with a bit for each field that is not zero, and then those fields. So a field added at the end
// of a table reads as zero from older data, and older code refuses data that uses it. docs/package.md has the bytes.
#pragma once

#include "base/bytes.h"

typedef enum sb_field_type {
    SB_FIELD_BOOL,
    SB_FIELD_U8,
    SB_FIELD_U32, // also enumerations
    SB_FIELD_I32,
    SB_FIELD_INDEX, // a uint32_t whose "zero" is SB_NONE
    SB_FIELD_F32,   // decodes only if finite
    SB_FIELD_F64,   // likewise
    SB_FIELD_TEXT,  // const char *; "zero" is NULL. Decodes only if it is UTF-8
    SB_FIELD_RECORD,
} sb_field_type;

typedef enum sb_field_shape {
    SB_SHAPE_FIXED, // one item, or a C array of them
    SB_SHAPE_LIST,  // an SB_ARRAY
    SB_SHAPE_BLOB,  // an SB_ARRAY of plain items without padding, stored as they lie in memory
} sb_field_shape;

typedef struct sb_field {
    const char *key;
    uint16_t offset;
    uint16_t size; // a fixed field's whole size, or the size of one item of a blob
    uint8_t type, shape;
    const struct sb_schema *record;
} sb_field;

// At most 64 fields. A schema may not contain itself.
typedef struct sb_schema {
    size_t size;
    const sb_field *fields;
    size_t field_count;
} sb_schema;

#define SB_MEMBER_SIZE(record, member) sizeof(((record *)0)->member)

// Rows of a table. `key` is the field's name in glTF `extras` and in the manual: it is part of a file format, so it
// stays when the member is renamed. `type` is BOOL, F64 and so on, and covers sb_vec3 and sb_affine as runs of F64.
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a member cannot be put in parentheses
#define SB_FIELD(key, record, member, type)                                                                            \
    { key, offsetof(record, member), SB_MEMBER_SIZE(record, member), SB_FIELD_##type, SB_SHAPE_FIXED, NULL }
#define SB_RECORD(key, record, member, schema)                                                                         \
    { key, offsetof(record, member), SB_MEMBER_SIZE(record, member), SB_FIELD_RECORD, SB_SHAPE_FIXED, &(schema) }
#define SB_LIST(key, record, member, type)                                                                             \
    { key, offsetof(record, member), 0, SB_FIELD_##type, SB_SHAPE_LIST, NULL }
#define SB_RECORDS(key, record, member, schema)                                                                        \
    { key, offsetof(record, member), 0, SB_FIELD_RECORD, SB_SHAPE_LIST, &(schema) }
#define SB_BLOB(key, record, member)                                                                                   \
    { key, offsetof(record, member), SB_MEMBER_SIZE(record, member.at[0]), SB_FIELD_U8, SB_SHAPE_BLOB, NULL }
// NOLINTEND(bugprone-macro-parentheses)

// static const sb_schema key_schema = SB_SCHEMA(sb_key, SB_FIELD("x", sb_key, x, F64), ...);
#define SB_SCHEMA(record, ...)                                                                                         \
    { sizeof(record), (const sb_field[]){__VA_ARGS__}, sizeof((const sb_field[]){__VA_ARGS__}) / sizeof(sb_field) }

// Keeps blobs outside the record, by number. Without a store they are inline. To carry state, put this first in a
// larger struct.
typedef struct sb_blob_store {
    uint32_t (*put)(struct sb_blob_store *store, sb_bytes bytes, size_t item_size);
    bool (*get)(struct sb_blob_store *store, uint64_t number, sb_bytes *bytes);
} sb_blob_store;

// The key of the first field that would not decode again, such as a NaN; or NULL.
const char *sb_unsound_field(const sb_schema *schema, const void *record);

typedef enum sb_decoded { SB_DECODED, SB_DECODED_DAMAGED, SB_DECODED_TOO_NEW, SB_DECODED_TOO_LARGE } sb_decoded;

// Fills in every field of the table, from exactly these bytes, which are not needed afterwards.
sb_decoded sb_decode(sb_arena *arena, sb_bytes bytes, const sb_schema *schema, void *record, sb_blob_store *store);

// The tables of scene.h.
extern const sb_schema sb_scene_schema, sb_asset_schema, sb_material_schema, sb_op_schema, sb_entry_schema;
extern const sb_schema sb_node_schema, sb_placement_schema, sb_mesh_schema, sb_image_schema;

// ---- For code that walks a schema

// Any SB_ARRAY. Copy it in and out with memcpy.
typedef SB_ARRAY(char) sb_any_array;

size_t sb_field_item_size(const sb_field *field);
// The items of a field of any shape.
sb_any_array sb_field_items(const sb_field *field, const void *record);

// Calls `visit` on each field that is not itself a record, at any depth, with the record that holds it.
typedef void sb_field_visitor(void *context, const sb_field *field, void *record);
void sb_visit_fields(const sb_schema *schema, void *record, sb_field_visitor *visit, void *context);
