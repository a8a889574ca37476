// Puts a scene's files on the disk, and replaces nothing of the user's. The output that was named is replaced unless it
// was read. Side files replace only what the last conversion to that output wrote, and otherwise take other names.
#pragma once

#include "convert/convert.h"

typedef struct sb_saving {
    sb_outputs outputs; // the main file first. The caller may add others that the user named
    sb_names stale;     // what the last conversion wrote, and this one does not
    const char *root;   // the folder that the side files lie below
} sb_saving;

// Makes the files in memory, under names that may be written. Fails if strictness forbids them. `summary` may be NULL.
bool sb_save_prepare(sb_arena *arena, sb_files *files, const sb_scene *scene, const char *path,
                     const sb_options *options, sb_saving *saving, sb_summary *summary, sb_diags *diags);
// Writes them, and removes the stale ones.
bool sb_save_commit(sb_arena *arena, const sb_files *files, const sb_saving *saving, const sb_options *options,
                    sb_diags *diags);

// Both in one.
bool sb_write(sb_arena *arena, sb_files *files, const sb_scene *scene, const char *path, const sb_options *options,
              sb_summary *summary, sb_diags *diags);
