// Output files, which appear whole or not at all.
#pragma once

#include "base/diag.h"

typedef struct sb_output {
    const char *path;
    sb_bytes bytes;
} sb_output;

typedef SB_ARRAY(sb_output) sb_outputs;

// Writes every file under a temporary name, making folders as needed, and only then renames them, the first one last:
// it is the one that refers to the others. Refuses to replace any of `sources`, which may be NULL.
bool sb_outputs_commit(sb_arena *arena, const sb_outputs *outputs, const sb_names *sources, sb_diags *diags);

// The same for one file.
bool sb_write_file(sb_arena *arena, const char *path, sb_bytes bytes, sb_diags *diags);
