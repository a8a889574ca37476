// Plans the jobs of a pipeline for the files that are there. The graph has two levels: a job for each asset of each
// step, and for a pack or a report one more that gathers them.
#pragma once

#include "pipeline/build_log.h"
#include "pipeline/job.h"
#include "pipeline/pipeline.h"

typedef SB_ARRAY(sb_job) sb_job_list;

// A step of the pipeline, with its jobs.
typedef struct sb_target {
    const sb_step *step;
    sb_digest id;       // depends only on where the target reads and writes
    const char *folder; // the folder that it writes in
    sb_job_list jobs;   // a slice of the plan's
    sb_job gather;      // makes the pack or the report; unused in a conversion
} sb_target;

typedef struct sb_plan {
    sb_arena *arena;
    const sb_pipeline *pipeline;
    const sb_workspace *workspace;
    sb_tree *tree;         // the main thread's
    sb_digest tool;        // of this program and its helper
    sb_names *files;       // by source: all that lies below its root
    uint32_t unread_count; // files that a source names and no format reads
    sb_job_list jobs;
    SB_ARRAY(sb_target) targets;
} sb_plan;

// Files whose stamps are in the last log are not hashed again. Returns NULL with the reasons in `diags`. Either way
// `tree` gets the plan's tree.
sb_plan *sb_plan_make(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_log *last, sb_tree **tree,
                      sb_diags *diags);

// The player that was built or installed with this program, or NULL.
const char *sb_find_player(sb_arena *arena);
