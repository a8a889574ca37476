// Glob patterns, which select a source's files.
#pragma once

#include "base/path.h"

// Splits a list such as `**/*.csv 'My Train/**'` at blanks; either kind of quote keeps blanks in a pattern.
sb_names sb_patterns_parse(sb_arena *arena, const char *list);
// Whether any pattern matches, letter case aside. `*` and `?` stay within a part, `**` is any number of parts, and a
// pattern that matches a folder matches all below it.
bool sb_patterns_match(sb_arena *scratch, const sb_names *patterns, const char *path);
