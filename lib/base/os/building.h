// What a build needs beyond os.h: locks, journals, links, the time of day and the terminal.
//
// As in os.h, a function that can fail returns NULL on success, and otherwise the reason as a constant phrase.
#pragma once

#include "base/str.h"

// Holds a lock on the file, which is made if need be, until `arena` or the process dies. If another process has it,
// this calls `waiting` and waits.
const char *sb_os_lock(sb_arena *arena, const char *path, void (*waiting)(void *context), void *context);
// Adds to the end of a file, which is made if need be. What threads add at once is not mingled.
const char *sb_os_append(const char *path, sb_bytes bytes);
// Sets a file's modification time to now, if it may.
void sb_os_touch(const char *path);
// Whether the path's last part is a symbolic link.
bool sb_os_is_link(const char *path);

// On the clock that files are stamped with.
int64_t sb_os_time_ns(void);
void sb_os_sleep(double seconds);

// The columns of the terminal that standard output goes to, or 0 if it goes elsewhere.
uint32_t sb_os_terminal_width(void);

// Until `arena` dies, libraries that go by the locale take this thread's text for UTF-8.
void sb_os_speak_utf8(sb_arena *arena);
