// Running the helper process, simbake-assimp.
#pragma once

#include "formats/format.h"

// One use of the helper, with a temporary folder in which to exchange files.
typedef struct sb_assimp_job {
    sb_arena *arena; // freeing it removes the folder
    const sb_options *options;
    const char *folder;
    uint64_t bytes;      // the input so far; the time limit grows with it
    const char *problem; // after a failure
    sb_code code;        // of that problem, for a file that was being read
    const char *wanted;  // the side file that the last run asked for, or NULL
    const char *missed;  // the last side file that could not be supplied, or NULL
    const char *library; // that does the work, for messages
    const char *losses;  // what a run that succeeded left out, a line each
} sb_assimp_job;

bool sb_assimp_begin(sb_assimp_job *job, sb_arena *parent, const sb_options *options);
// Puts a file into the folder and returns its path, or NULL.
const char *sb_assimp_give(sb_assimp_job *job, const char *name, sb_bytes bytes);
// `arguments` come after the program's name. Returns true if the helper is done; otherwise see `wanted` and `problem`.
bool sb_assimp_run(sb_assimp_job *job, const sb_names *arguments);
