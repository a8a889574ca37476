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

// The length of what no ".." can climb out of: "/", "C:/", and on Windows "//server/share/". 0 for a relative path.
size_t sb_path_root_size(const char *path);
bool sb_path_is_absolute(const char *path);
// `name` itself if it is absolute or `folder` is empty.
SB_NEVER_NULL const char *sb_path_join(sb_arena *arena, const char *folder, const char *name);

// One path part that every system accepts, made from any text: it cannot climb out of a folder or name a device.
SB_NEVER_NULL char *sb_path_safe_name(sb_arena *arena, sb_str name);
