// A job turns one asset into one output. It reads only through an sb_tree, and its products stay in memory.
#pragma once

#include "base/outputs.h"
#include "pipeline/job_result.h"

typedef enum sb_job_kind {
    SB_JOB_READ,      // only collects the asset's dependencies and diagnostics
    SB_JOB_CONVERT,   // the files of a format
    SB_JOB_PART,      // a package of this asset alone, in pieces: see parts.h
    SB_JOB_THUMBNAIL, // a PNG file, if the player can make one
    SB_JOB_GATHER,    // a pack or a report, from the results of other jobs; sb_job_run() is not for this kind
} sb_job_kind;

typedef enum sb_job_state { SB_JOB_PENDING, SB_JOB_FRESH, SB_JOB_FETCHED, SB_JOB_BUILT, SB_JOB_FAILED } sb_job_state;

typedef struct sb_job {
    sb_job_kind kind;
    const char *root, *name; // the asset's folder, and its path from there
    const char *path;        // `root` and `name` joined
    const char *output;      // a conversion's main file, or a site's thumbnail, relative to `folder`
    const char *player;      // for a thumbnail
    sb_options options;

    const char *to;     // its step's output; NULL in a scan
    const char *folder; // where its products go; NULL if they only go to the cache
    sb_digest step, id; // these stay the same when settings change
    sb_digest key;      // covers the settings and the tools

    sb_job_state state;
    const char *why; // the reason why it is pending
    bool forced;     // the cache has lost its products, so the result that it holds is no use
    sb_bytes stored; // `result`, serialised
    sb_job_result result;
    sb_file_info *installed; // by product, if this build put them in `folder`
} sb_job;

// Whether some format would try to read the file.
bool sb_has_reader(sb_tree *tree, const char *path);

// Does the work. Returns false if it fails; `result` says why. A file that is no asset is skipped, and does not fail.
// For a thumbnail, `products` has the package to render, which `result` does not list.
bool sb_job_run(sb_arena *arena, sb_tree *tree, const sb_job *job, sb_job_result *result, sb_outputs *products);
sb_product sb_product_of(const sb_output *file);
// Completes the result with what the work made and said. Returns whether there is no error.
bool sb_job_complete_result(const sb_job *job, sb_dependency_tracker *tracker, const sb_outputs *products,
                            const sb_diags *diags);

// A result's diagnostic, with its file's path as the user knows it.
sb_diag sb_diag_in_workspace(sb_arena *arena, const sb_workspace *workspace, const sb_diag *diag);
// Adds the job's diagnostics to `diags`, which may be NULL. Those already in `seen` are skipped, since many jobs may
// read one faulty file. Returns the number of new warnings.
uint32_t sb_job_report(const sb_job *job, const sb_workspace *workspace, sb_map *seen, sb_diags *diags);
