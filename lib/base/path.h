// Paths as text. Either slash separates; the paths that we make use '/'.
#pragma once

#include "base/str.h"

static inline bool sb_is_slash(char c) {
    return c == '/' || c == '\\';
}

// "a/b/c.d.e" has the folder "a/b", the name "c.d.e", the stem "c.d" and the extension "e". Each may be empty.
SB_NEVER_NULL const char *sb_path_folder(sb_arena *arena, const char *path);
SB_NEVER_NULL const char *sb_path_name(const char *path);
sb_str sb_path_stem(const char *path);
SB_NEVER_NULL const char *sb_path_extension(const char *path);
// The innermost folder of that name, letter case aside, among `folder` and those above it: "a/B" for "a/B/c" and "b".
// The second gives the rest of `folder` from that name on, here "B/c". Both return NULL if there is none.
const char *sb_path_folder_named(sb_arena *arena, const char *folder, const char *name);
const char *sb_path_from_folder_named(sb_arena *arena, const char *folder, const char *name);
// Whether the path's extension is one of a list such as "csv b3d".
bool sb_has_extension(const char *path, const char *extensions);

// The length of what no ".." can climb out of: "/", "C:/", and on Windows "//server/share/". 0 for a relative path.
size_t sb_path_root_size(const char *path);
bool sb_path_is_absolute(const char *path);
// `name` itself if it is absolute or `folder` is empty.
SB_NEVER_NULL const char *sb_path_join(sb_arena *arena, const char *folder, const char *name);

// One path part that every system accepts, made from any text: it cannot climb out of a folder or name a device.
SB_NEVER_NULL char *sb_path_safe_name(sb_arena *arena, sb_str name);

// ---- Normal paths, on which confinement rests

// With '/' alone, and without empty parts, "." or any ".." that can be undone. The current folder is "".
SB_NEVER_NULL const char *sb_path_normal(sb_arena *arena, const char *path);
// What follows `folder` in `path`: "" if they are equal, and NULL if it lies elsewhere. Both are normal.
const char *sb_path_below(const char *folder, const char *path);
// The way from one absolute folder to an absolute path. Both are normal.
SB_NEVER_NULL const char *sb_path_between(sb_arena *arena, const char *folder, const char *path);
// Whether the path, joined to a folder, names something inside it on every system.
bool sb_path_stays_inside(const char *path);
