// Removes the files that earlier builds wrote and that nothing makes any more.
#pragma once

#include "pipeline/build_log.h"
#include "pipeline/plan.h"

// Removes the temporary files that a killed build left beside the outputs in its journal.
void sb_clean_temporaries(const sb_plan *plan, const sb_logged_outputs *journal);

// Adds to `stale` the paths of the `logged` outputs that should go, and returns the others with what this build has
// made. A file is stale only if its step is still there, no job makes it or failed to, and nobody has edited it. Two
// jobs that make one file differently are an error.
sb_logged_outputs sb_find_stale_outputs(const sb_plan *plan, const sb_logged_outputs *logged, sb_names *stale,
                                        sb_diags *diags);
// Removes a stale file, and the folders of its step that this leaves empty. Returns false with the reason in `diags`.
bool sb_remove_stale_output(const sb_plan *plan, const char *path, sb_diags *diags);
