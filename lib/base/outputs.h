// Output files, which appear whole or not at all.
#pragma once

#include "base/diag.h"
#include "base/map.h"

typedef struct sb_output {
    const char *path;
    sb_bytes bytes;
    bool shared; // it is named by its content, and other outputs may use it too
} sb_output;

typedef SB_ARRAY(sb_output) sb_outputs;

// Writes every file under a temporary name, making folders as needed, and only then renames them, the first one last:
// it is the one that refers to the others. Refuses to replace any of `sources`, which may be NULL, but replaces all
// else: ownership.h tells whether that is allowed.
bool sb_outputs_commit(sb_arena *arena, const sb_outputs *outputs, const sb_names *sources, sb_diags *diags);

// The same for one file.
bool sb_write_file(sb_arena *arena, const char *path, sb_bytes bytes, sb_diags *diags);

// Where an output will be, as sb_os_real_path() would say once it exists.
SB_NEVER_NULL const char *sb_absolute_path(sb_arena *arena, const char *path);
// The path under which to look for what an output would replace: `new/../a` is `a` only once `new` has been made.
SB_NEVER_NULL const char *sb_target_path(sb_arena *arena, const char *path);

// Files by their identity on the disk, under whatever name.
typedef struct sb_file_set {
    sb_map identities;
} sb_file_set;

sb_file_set sb_file_set_of(sb_arena *arena, const sb_names *paths);
bool sb_file_set_has(const sb_file_set *set, const char *path);
// Reports that an output would replace a file that was read, and that --force would. Returns false.
bool sb_refuse_source(sb_diags *diags, const char *path);
