// A pipeline file may come with a download. It reads and writes in its own folder, and where the command line says.
#pragma once

#include "convert/addon.h"
#include "pipeline/pipeline.h"

// Adds what the pipeline may read to `addon`, and opens its roots. Reports each that is missing or lies outside.
void sb_pipeline_open_roots(const sb_pipeline *pipeline, sb_addon *addon, sb_diags *diags);
// Reports each output that lies outside. `where` is the place of the element that names the state folder.
void sb_pipeline_check_outputs(sb_arena *scratch, const sb_pipeline *pipeline, sb_location where, sb_diags *diags);
