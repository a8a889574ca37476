// A run of the `simbake` beside this program, which does all the reading and writing of sources.
#pragma once

#include "simbake/base.h"
#include "simbake/base/str.h"

typedef struct finding {
    sb_severity severity;
    const char *line; // as simbake printed it
    sb_str place;     // the file and the line; may be empty
    sb_str message;
} finding;
typedef SB_ARRAY(finding) findings;

typedef struct task {
    sb_arena *arena;
    struct sb_process *process;
    size_t bytes_taken;
    bool running, succeeded;

    char stage[32], item[256]; // the latest report of --progress
    uint32_t done, total;
    findings findings;
    sb_names sources; // that the result depends on
    sb_names output;  // every other line
} task;

// Never waits. Whatever goes wrong becomes an error among the findings. The task is stopped when `arena` is freed.
SB_NEVER_NULL task *task_start(sb_arena *arena, const sb_names *arguments);
// A task that has failed before it could start, with the error `what: why [code]`.
SB_NEVER_NULL task *task_refused(sb_arena *arena, const char *code, const char *what, const char *why);
// Takes in what the task has printed, waiting up to `limit_s` for its end. Returns whether it still runs.
bool task_poll(task *t, double limit_s);

// Prints the findings to standard error.
void task_print_findings(const task *t);
// Forgets the notes and warnings that `earlier` has too.
void task_drop_known_findings(task *t, const task *earlier);
bool task_same_findings(const task *a, const task *b);
// Such as "1 error, 3 warnings"; empty if there is none.
SB_NEVER_NULL const char *task_count_findings(sb_arena *arena, const task *t);
