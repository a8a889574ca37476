// XML that must satisfy a schema, with messages that say what would have been right.
#pragma once

#include "io/xml.h"

// Like sb_xml_parse(), whose options give the schema. `what` names the kind of file, such as "a brick file".
const sb_xml *sb_grammar_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_xml_options options,
                               const char *what, sb_diags *diags);
