// Runs pending jobs on all cores, or fetches their results from the cache, and writes their products to the disk.
#pragma once

#include "base/ownership.h"
#include "pipeline/cache.h"
#include "pipeline/job.h"

typedef struct sb_runner {
    const sb_workspace *workspace;
    sb_cache cache;
    const char *journal; // NULL if nothing is to be installed
    uint32_t threads;    // 0 for one per core
    bool keep_going, strict;
    // An optional callback for each job as it ends, from any thread.
    void (*ended)(void *context, sb_arena *scratch, const sb_job *job);
    void *context;
    sb_ownership replaceable; // what earlier builds wrote
    bool force;               // any file may be replaced
} sb_runner;

// Runs the jobs. After a failure, those that have not begun stay pending, unless the runner is set to keep going.
void sb_runner_run(sb_arena *arena, const sb_runner *runner, sb_job *jobs, uint32_t count);

// Finishes a job that has run, successfully (`done`) or not: installs its products, and sets its result and final
// state. Data that outlives the call goes in `arena`.
void sb_runner_finish(sb_arena *arena, sb_arena *scratch, const sb_runner *runner, sb_job *job, bool done,
                      sb_job_result *result, const sb_outputs *products);
