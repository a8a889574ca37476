// Keeps the account of the files that builds have written, and removes those that nothing makes any more.
#pragma once

#include "pipeline/ledger.h"
#include "pipeline/plan.h"

// Removes the temporary files that a killed build left beside the outputs in its journal.
void sb_sweep_temporaries(const sb_plan *plan, const sb_holdings *journal);

// Sorts what was `owned` before the build into the result, which also has what the jobs have made since, and the paths
// in `stale`. A file is stale only if its step is still there, no job makes it or failed to, and nobody has edited it.
// Two jobs that make one file differently are an error.
sb_holdings sb_sweep_account(const sb_plan *plan, const sb_holdings *owned, sb_names *stale, sb_diags *diags);
// Removes a stale file, and the folders of its step that this leaves empty. Returns false with the reason in `diags`.
bool sb_sweep_remove(const sb_plan *plan, const char *path, sb_diags *diags);
