#include "pipeline/grammar.h"

#include "base/bytes.h"
#include "embedded/pipeline_schema.h"
#include "formats/grammar.h"

const sb_xml *sb_pipeline_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_diags *diags) {
    sb_xml_options options = {.schema = sb_bytes_of(pipeline_schema, sizeof pipeline_schema)};
    return sb_grammar_parse(arena, file, bytes, options, "a pipeline file", diags);
}
