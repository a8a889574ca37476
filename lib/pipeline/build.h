// Builds a pipeline: only what has changed, and so that no interruption loses anything.
#pragma once

#include "io/tree.h"
#include "pipeline/pipeline.h"

typedef enum sb_build_event_kind {
    SB_BUILD_WAITING, // for another build of this pipeline
    SB_BUILD_WOULD_MAKE,
    SB_BUILD_MADE,
    SB_BUILD_FETCHED,
    SB_BUILD_SKIPPED,
    SB_BUILD_FAILED,
    SB_BUILD_WOULD_REMOVE,
    SB_BUILD_REMOVED,
} sb_build_event_kind;

typedef struct sb_build_event {
    sb_build_event_kind kind;
    const char *what, *why;
    uint32_t number, total; // 0 for an event that is not a job's
} sb_build_event;

// Zero means the default.
typedef struct sb_build_request {
    uint32_t threads;
    bool dry_run, keep_going, strict;
    bool force;                  // outputs replace files that no build wrote, or that were edited since
    uint32_t shard, shard_count; // from 1. A shard only fills the cache
    const char *cache;           // instead of the pipeline's own
    bool no_cache;               // only for a pipeline without packs and thumbnails
    // An optional progress callback. It is called from any thread, and may use `scratch` during the call.
    void (*notify)(void *context, sb_arena *scratch, const sb_build_event *event);
    void *context;
} sb_build_request;

// The counts are of jobs, unless a name says otherwise.
typedef struct sb_build_result {
    uint32_t built, fetched, fresh, failed, pending;
    uint32_t skipped_files, removed_files, warnings;
    bool has_changed_input; // a file changed while a job was using it
    sb_stamps stamps;       // otherwise, a rebuild gives the same result while these files are unchanged
} sb_build_result;

// Returns false with the reasons in `diags`, which also gets the warnings of the jobs that were not fresh.
bool sb_build(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_request *request, sb_build_result *result,
              sb_diags *diags);

// The folder of the build's cache, or NULL if the request wants no cache.
const char *sb_build_cache_folder(sb_arena *arena, const sb_pipeline *pipeline, const sb_build_request *request);
