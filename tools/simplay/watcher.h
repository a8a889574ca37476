// Noticing that any of a set of files has changed, however many there are, without holding up a frame.
#pragma once

#include "simbake/base/str.h"

typedef struct watcher watcher;

// A path may be a folder, or absent. A file that has changed after `since_ns`, by sb_os_time_ns(), counts as edited.
SB_NEVER_NULL watcher *watcher_new(sb_arena *arena, const sb_names *paths, int64_t since_ns);
// Looks at some of the files. Returns true once for each edit, when it is over: an editor may save in several steps.
bool watcher_poll(watcher *w);
