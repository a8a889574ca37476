// The operating system. No code outside this folder calls it. Paths are UTF-8, and the empty path is the current
// folder.
//
// A function that can fail returns NULL on success, and otherwise the reason as a constant phrase.
#pragma once

#include "base/str.h"

// ---- Files

// Whether the system's usual disks find a file under any spelling of its letters' case.
#if defined(_WIN32) || defined(__APPLE__)
#define SB_OS_IGNORES_CASE true
#else
#define SB_OS_IGNORES_CASE false
#endif

typedef enum sb_file_kind { SB_FILE_MISSING, SB_FILE_PLAIN, SB_FILE_FOLDER, SB_FILE_SPECIAL } sb_file_kind;

typedef struct sb_file_info {
    sb_file_kind kind; // of what a link leads to
    uint64_t size;
    uint64_t device, inode; // equal for two names of one file
    int64_t modified_ns;
    int64_t changed_ns; // of any change at all: unlike `modified_ns`, a program cannot set it back
} sb_file_info;

typedef struct sb_folder_entry {
    const char *name;
    sb_file_kind kind; // SB_FILE_MISSING where only sb_os_stat() can tell, as for a link
} sb_folder_entry;
typedef SB_ARRAY(sb_folder_entry) sb_folder_entries;

sb_file_info sb_os_stat(const char *path);
// Refuses devices and pipes, which could block for ever, and files over SB_LIMIT_FILE_BYTES. A NUL follows the bytes.
const char *sb_os_read(sb_arena *arena, const char *path, sb_bytes *bytes);
// What a folder holds, in any order, without "." and "..".
const char *sb_os_survey(sb_arena *arena, const char *folder, sb_folder_entries *entries);
void sb_folder_entries_sort(sb_folder_entries *entries);
// Its names alone, sorted.
const char *sb_os_list(sb_arena *arena, const char *folder, sb_names *names);
// The absolute path, with '/' and without links or dots, or NULL if the file does not exist.
const char *sb_os_real_path(sb_arena *arena, const char *path);

// Makes the folder and any missing ancestors.
const char *sb_os_make_folder(sb_arena *arena, const char *folder);
// Writes a new file with an unused name beside `path`. On failure none is left.
const char *sb_os_write_beside(sb_arena *arena, const char *path, sb_bytes bytes, const char **temporary);
// Replaces `to` in one step.
const char *sb_os_rename(const char *from, const char *to);
// A file, or an empty folder.
const char *sb_os_remove(const char *path);
// A folder and all that can be removed below it. Links are not followed.
void sb_os_remove_tree(const char *folder);

// ---- Time and threads

// Seconds since some fixed moment.
double sb_os_now(void);
uint32_t sb_os_core_count(void);
// Calls `work` on `count` threads at once, the caller's among them, and waits. It uses fewer if no more can be had.
void sb_os_run_threads(uint32_t count, void (*work)(void *context), void *context);
