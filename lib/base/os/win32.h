// What the files of the Win32 half share. It needs Windows 10.
#pragma once

#include "base/str.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// Other programs may go on reading, writing, replacing and removing what we have open, as they may on POSIX.
#define SB_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

// As long as a path can be on Linux, and small enough for the stack.
enum { SB_WIDE_PATH_UNITS = 4096 };

typedef struct sb_wide_path {
    wchar_t at[SB_WIDE_PATH_UNITS];
} sb_wide_path;

// The absolute path in the `\\?\` form, which is not limited to 260 characters. Returns false, with the reason in
// GetLastError(), for a path that names a device or a file's stream.
bool sb_win32_path(const char *path, sb_wide_path *wide);
// The reverse of sb_win32_path(): a UTF-8 path with '/'.
const char *sb_win32_plain_path(sb_arena *arena, const wchar_t *wide);
// CreateFileW() with SB_SHARE_ALL.
HANDLE sb_win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

// Converts UTF-8 to UTF-16. Returns NULL if the text is not valid.
wchar_t *sb_win32_widen(sb_arena *arena, const char *text);
SB_NEVER_NULL char *sb_win32_narrow(sb_arena *arena, const wchar_t *text);

// GetLastError() as one of the phrases that the POSIX half gives.
const char *sb_win32_error(void);

// From the 100 ns ticks since 1601 that Windows counts, to nanoseconds since 1970.
static inline int64_t sb_win32_nanoseconds(int64_t ticks) {
    return (int64_t)(((uint64_t)ticks - 116444736000000000U) * 100);
}
