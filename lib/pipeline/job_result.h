// A job's result: the files that it depends on, what it made and what it reported. The job need not run again while
// its dependencies are unchanged.
#pragma once

#include "io/tree.h"
#include "pipeline/fields.h"
#include "simbake/simbake.h"

typedef enum sb_dependency_kind {
    SB_DEPENDENCY_EXISTENCE,
    SB_DEPENDENCY_SPELLING,
    SB_DEPENDENCY_LISTING,
    SB_DEPENDENCY_CONTENT,
    SB_DEPENDENCY_KIND_COUNT
} sb_dependency_kind;

// One call to an sb_disk, and a digest of what it returned.
typedef struct sb_dependency {
    sb_dependency_kind kind;
    const char *path;
    sb_digest digest;
} sb_dependency;

typedef struct sb_product {
    const char *name;
    sb_digest digest;
    uint32_t size;
} sb_product;

typedef struct sb_job_result {
    SB_ARRAY(sb_dependency) dependencies;
    SB_ARRAY(sb_product) products; // the main one first
    SB_ARRAY(sb_diag) diags;
    bool skipped; // the file is no asset
    uint64_t bytes_read;
    sb_summary summary;
} sb_job_result;

// A disk that passes every call on to a tree, and adds it to the dependencies in `result`. In a build it hides the
// files' times and real paths: no output may depend on those.
typedef struct sb_dependency_tracker {
    sb_disk disk;
    sb_arena *arena;
    sb_tree *tree;
    sb_job_result *result;
    sb_map index_of[SB_DEPENDENCY_KIND_COUNT]; // a path, to its place among the dependencies
} sb_dependency_tracker;

SB_NEVER_NULL sb_dependency_tracker *sb_dependency_tracker_new(sb_arena *arena, sb_tree *tree, sb_job_result *result);

// Returns NULL if none has changed. Every dependency is looked at all the same, so that the tree's stamps cover them.
const sb_dependency *sb_first_changed_dependency(const sb_job_result *result, sb_tree *tree);
// Says what has happened to a changed dependency: "'a.png' has appeared".
SB_NEVER_NULL const char *sb_dependency_explain(sb_arena *arena, const sb_dependency *dependency, sb_tree *tree);

// The file that the job read, or looked for and found, or NULL. A reader looks up what the simulator needs even where
// it has no use for the content, as with a timetable or a script.
const char *sb_dependency_file(sb_arena *arena, const sb_dependency *dependency, const sb_disk *disk);

bool sb_job_result_has_warning(const sb_job_result *result);

void sb_job_result_write(sb_writer *out, const sb_job_result *result);
// The result's text points into `bytes`. Returns false if they are damaged.
bool sb_job_result_read(sb_arena *arena, sb_bytes bytes, sb_job_result *result);
