// From a pipeline and the files that are there, to its jobs. The graph has two levels: a job for each asset of each
// step, and for a pack or a report one more that gathers them.
#pragma once

#include "pipeline/job.h"
#include "pipeline/pipeline.h"

typedef SB_ARRAY(sb_job) sb_job_list;

typedef struct sb_stage {
    const sb_step *step;
    sb_digest id;       // changes with where it reads and writes, and nothing else
    const char *folder; // that it writes in
    sb_job_list jobs;   // a stretch of the plan's
    sb_job gather;      // unless the step converts
} sb_stage;

typedef struct sb_plan {
    sb_arena *arena;
    const sb_pipeline *pipeline;
    const sb_workspace *workspace;
    sb_tree *tree;        // the main thread's
    sb_digest tool;       // of this program and its helper
    sb_names *files;      // by source: all that lies below its root
    uint32_t passed_over; // files that a source names and no format reads
    sb_job_list jobs;
    SB_ARRAY(sb_stage) stages;
} sb_plan;

// `known` spares reading files again. Returns NULL with the reasons in `diags`. Either way `tree` gets the plan's tree.
sb_plan *sb_plan_make(sb_arena *arena, const sb_pipeline *pipeline, sb_stamps known, sb_tree **tree, sb_diags *diags);

// The player that was built or installed with this program, or NULL.
const char *sb_own_player(sb_arena *arena);
