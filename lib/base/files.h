// Finding and reading the files that content names, as Windows would have found them.
#pragma once

#include "base/diag.h"
#include "base/map.h"
#include "base/os/os.h"

// Where files come from. Readers see nothing else, so a test can fake it, and a build can watch, confine or unzip it.
// To carry state, put this first in a larger struct. The functions behave as their twins in os.h.
typedef struct sb_disk {
    sb_file_kind (*kind)(const struct sb_disk *disk, const char *path);
    const char *(*list)(const struct sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names);
    const char *(*read)(const struct sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes);
    double (*modified_s)(const struct sb_disk *disk, const char *path); // optional; on any one clock
    // Optional: the first name in `folder` that differs from `name` only in case, or NULL. It saves listing the folder.
    const char *(*match)(const struct sb_disk *disk, const char *folder, const char *name);
    const char *(*real_path)(const struct sb_disk *disk, sb_arena *arena, const char *path); // optional, without links
    // Optional, in place of `list`. It saves asking for the kind of each file that is then looked for in the folder.
    const char *(*survey)(const struct sb_disk *disk, sb_arena *arena, const char *folder, sb_folder_entries *entries);
    // Optional. For a path that lies outside what may be read, how the user can allow it; otherwise NULL.
    const char *(*refusal)(const struct sb_disk *disk, sb_arena *arena, const char *path);
} sb_disk;

extern const sb_disk sb_os_disk;

// A disk, with each folder listed, and each path looked for, at most once.
typedef struct sb_files {
    sb_arena *arena; // owns the paths that lookups return
    const sb_disk *disk;
    sb_map kinds;  // a path to its sb_file_kind
    sb_map listed; // a folder to an index into `listings`
    SB_ARRAY(struct sb_folder_listing *) listings;
    sb_names read;        // every file read so far
    const char *encoding; // in which the text that names files was decoded, if it was not UTF-8
    uint32_t region;      // in sb_code_pages_by_region: the last under which a name found its file
} sb_files;

// `disk` may be NULL for the real one.
sb_files sb_files_on(sb_arena *arena, const sb_disk *disk);

// The file that `name` means from `folder`, or NULL. `name` is as content spells it: either slash separates, empty
// parts vanish, n dots climb n - 1 folders, and neither letter case nor the composing of accents matters. The name,
// and the file's own, may have been saved in any Windows code page.
const char *sb_files_find(sb_files *files, const char *folder, sb_str name);
const char *sb_files_find_folder(sb_files *files, const char *folder, sb_str name);

// Reads a file into `arena`, or reports at `where` why it cannot. A NUL follows the bytes.
bool sb_files_read(sb_files *files, sb_arena *arena, const char *path, sb_bytes *bytes, sb_diags *diags,
                   sb_severity severity, sb_location where);

// What a folder holds, sorted by name. Returns NULL, or why it cannot be listed.
const char *sb_files_list(sb_files *files, const char *folder, sb_folder_entries *entries);
