// A build as the user sees it: one line that is rewritten on a terminal, a line for each job elsewhere, and a summary.
#pragma once

#include "pipeline/build.h"

// As sb_build(), but it prints the diagnostics itself, above the summary.
bool build_with_progress(sb_arena *arena, const sb_pipeline *pipeline, sb_build_request request, bool explain,
                         sb_build_result *result);
