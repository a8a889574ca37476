// Checks a pipeline file against pipelines/pipeline.rng.
#pragma once

#include "formats/xml.h"

// Returns the root element, or NULL with the reasons in `diags`: each with its line, and what was expected there.
const sb_xml *sb_pipeline_parse(sb_arena *arena, const char *file, sb_bytes bytes, sb_diags *diags);
