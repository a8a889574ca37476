// The structs of scene.h as JSON, driven by their schemas, so that new fields reach `extras` with no code here.
//
// A record is an object without the fields that are zero. A formula is text, a blob is Base64, and a driver's channel
// is written as its name.
#pragma once

#include "builder/builder.h"
#include "io/json_read.h"
#include "io/json_write.h"

// The schema of the items of one of sb_asset's lists, such as "drivers".
SB_NEVER_NULL const sb_schema *sb_asset_item_schema(const char *list);

// Writes the fields into the object that is open. Formulas are over `asset`.
void sb_put_fields(sb_json *json, const sb_schema *schema, const void *record, const sb_asset *asset);

typedef struct sb_field_reader {
    sb_arena *arena;     // for the result
    sb_builder *builder; // for formulas; with NULL they are left empty
    sb_diags *diags;     // for the formulas' errors
    sb_location where;
    const char *fault; // the first field that was wrong
} sb_field_reader;

// Fills in every field; one that is absent or wrong is zero.
void sb_take_fields(sb_field_reader *reader, const sb_datum *object, const sb_schema *schema, void *record);
