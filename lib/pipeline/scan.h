// Reads every asset in some files, folders and archives, and writes nothing: the first half of `check` and of `init`.
#pragma once

#include "pipeline/job.h"

typedef struct sb_scan {
    sb_arena *arena;
    const sb_workspace *workspace;
    sb_tree *tree;
    sb_names files;        // all that lies in the folders and archives
    SB_ARRAY(sb_job) jobs; // one for each file that has a reader, or was named outright
} sb_scan;

// Returns false, with the reason in `diags`, if a path cannot be scanned; the other paths are still scanned. An asset's
// own diagnostics are in its job.
bool sb_scan_paths(sb_arena *arena, const sb_names *paths, const sb_options *options, sb_scan *scan, sb_diags *diags);

// Each file of a ship has a job, since each may have faults of its own, but together they count as one asset.
uint32_t sb_scan_count_assets(const sb_scan *scan, bool failed_too);
