// The build log: the files that a checkout's last build looked at, the jobs that it did and the outputs that it wrote.
// An output goes into a journal beside the log before it is written, so even a killed build knows all its outputs.
#pragma once

#include "base/ownership.h"
#include "pipeline/job_result.h"

typedef struct sb_logged_job {
    sb_digest id;  // which job it is
    sb_digest key; // its settings and tools
    sb_bytes result;
} sb_logged_job;

// A file that a build wrote, and so may remove.
typedef struct sb_logged_output {
    sb_digest step, job;
    const char *name; // from the step's folder
    sb_digest digest;
} sb_logged_output;
typedef SB_ARRAY(sb_logged_output) sb_logged_outputs;

sb_ownership sb_ownership_of(sb_arena *arena, const sb_logged_outputs *outputs);

typedef struct sb_build_log {
    sb_digest clean_request; // a request that is up to date while the stamps hold, or zeros
    uint32_t job_count, skipped, warnings;
    sb_stamps stamps;

    sb_reader rest; // the part that sb_build_log_read_rest() reads
    SB_ARRAY(sb_logged_job) jobs;
    sb_logged_outputs outputs;
} sb_build_log;

// Reads as far as the stamps. A log that is missing or damaged is empty.
sb_build_log sb_build_log_read(sb_arena *arena, const char *path);
void sb_build_log_read_rest(sb_arena *arena, sb_build_log *log);
bool sb_build_log_write(sb_arena *arena, const char *path, const sb_build_log *log, sb_diags *diags);

bool sb_journal_add(sb_arena *arena, const char *path, const sb_logged_outputs *outputs, sb_diags *diags);
// Adds every whole entry to `outputs`.
void sb_journal_read(sb_arena *arena, const char *path, sb_logged_outputs *outputs);
