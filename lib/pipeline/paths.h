// Patterns, and the arithmetic on paths that confinement rests on. Nothing here touches the disk.
#pragma once

#include "base/path.h"

// Splits a list such as `**/*.csv 'My Train/**'` at blanks; either kind of quote keeps blanks in a pattern.
sb_names sb_patterns_parse(sb_arena *arena, const char *list);
// Whether any pattern matches, letter case aside. `*` and `?` stay within a part, `**` is any number of parts, and a
// pattern that matches a folder matches all below it.
bool sb_patterns_match(sb_arena *scratch, const sb_names *patterns, const char *path);

// With '/' alone, and without empty parts, "." or any ".." that can be undone. The current folder is "".
SB_NEVER_NULL const char *sb_path_normal(sb_arena *arena, const char *path);
// What follows `folder` in `path`: "" if they are equal, and NULL if it lies elsewhere. Both are normal.
const char *sb_path_below(const char *folder, const char *path);
// The way from one absolute folder to an absolute path. Both are normal.
SB_NEVER_NULL const char *sb_path_between(sb_arena *arena, const char *folder, const char *path);
// Whether the path, joined to a folder, names something inside it on every system.
bool sb_path_stays_inside(const char *path);
