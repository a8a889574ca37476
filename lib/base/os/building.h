// What a build needs beyond os.h: locks, journals, links, the time of day and the terminal.
//
// As in os.h, a function that can fail returns NULL on success, and otherwise the reason as a constant phrase.
#pragma once

#include "base/str.h"

// Holds a lock on the file, which is made if need be, until `arena` or the process dies. If another process has it,
// this calls `waiting` and waits.
const char *sb_os_lock(sb_arena *arena, const char *path, void (*waiting)(void *context), void *context);
// Adds to the end of a file, which is made if need be. Appends from several threads do not interleave.
const char *sb_os_append(const char *path, sb_bytes bytes);
// Sets a file's modification time to now, if it may.
void sb_os_touch(const char *path);
// Whether the path's last part is a symbolic link.
bool sb_os_is_link(const char *path);

// The current time, on the clock that gives files their modification times.
int64_t sb_os_time_ns(void);
void sb_os_sleep(double seconds);

// The columns of the terminal that standard output goes to, or 0 if it goes elsewhere.
uint32_t sb_os_terminal_width(void);

// Gives this thread a UTF-8 locale until `arena` is freed, for libraries that convert text by the locale.
void sb_os_speak_utf8(sb_arena *arena);
