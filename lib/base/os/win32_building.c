#include "base/os/building.h"

#include "base/os/win32.h"

#include <locale.h>

// Junctions count, but not the reparse points that merely keep a file in the cloud.
static bool is_link(HANDLE file) {
    FILE_ATTRIBUTE_TAG_INFO about;
    return GetFileInformationByHandleEx(file, FileAttributeTagInfo, &about, sizeof about) &&
           about.FileAttributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(about.ReparseTag);
}

bool sb_os_is_link(const char *path) {
    HANDLE file = sb_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING,
                                FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    bool linked = is_link(file);
    CloseHandle(file);
    return linked;
}

// The file is made if need be. Nothing is written through a link.
static const char *open_state(const char *path, DWORD access, HANDLE *file) {
    if (sb_os_is_link(path))
        return "it cannot be opened";
    *file = sb_win32_open(path, access, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL);
    return *file == INVALID_HANDLE_VALUE ? sb_win32_error() : NULL;
}

// Closing the file would release the lock too, but after an unspecified delay.
static void unlock(void *file) {
    UnlockFileEx(file, 0, 1, 0, &(OVERLAPPED){0});
    CloseHandle(file);
}

const char *sb_os_lock(sb_arena *arena, const char *path, void (*waiting)(void *context), void *context) {
    HANDLE file;
    const char *error = open_state(path, GENERIC_READ | GENERIC_WRITE, &file);
    if (error)
        return error;
    sb_defer(arena, unlock, file);
    if (LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &(OVERLAPPED){0}))
        return NULL;
    waiting(context);
    return LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &(OVERLAPPED){0}) ? NULL : "the disk has no locks";
}

// A handle with only the right to append makes each write an atomic append.
const char *sb_os_append(const char *path, sb_bytes bytes) {
    HANDLE file;
    const char *error = open_state(path, GENERIC_READ | FILE_APPEND_DATA, &file);
    if (error)
        return error;
    // Wine finds the end and writes in two steps, so writers take turns by locking a byte that no file reaches.
    OVERLAPPED turn = {.OffsetHigh = 1};
    bool locked = LockFileEx(file, LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &turn);
    DWORD put;
    bool whole = WriteFile(file, bytes.at, bytes.count, &put, NULL) && put == bytes.count;
    if (locked)
        UnlockFileEx(file, 0, 1, 0, &turn);
    return CloseHandle(file) && whole ? NULL : "the disk is full";
}

void sb_os_touch(const char *path) {
    HANDLE file = sb_win32_open(path, FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, &now, &now);
    CloseHandle(file);
}

int64_t sb_os_time_ns(void) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return sb_win32_nanoseconds((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}

void sb_os_sleep(double seconds) {
    Sleep((DWORD)(seconds * 1000));
}

// A console that does not interpret escape sequences is not treated as a terminal.
uint32_t sb_os_terminal_width(void) {
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode;
    CONSOLE_SCREEN_BUFFER_INFO screen;
    if (!GetConsoleMode(output, &mode) || !(mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return GetConsoleScreenBufferInfo(output, &screen) ? (uint32_t)(screen.srWindow.Right - screen.srWindow.Left + 1)
                                                       : 80;
}

typedef struct earlier_locale {
    const char *name;
    int scope;
} earlier_locale;

static void restore_locale(void *context) {
    const earlier_locale *earlier = context;
    setlocale(LC_CTYPE, earlier->name);
    _configthreadlocale(earlier->scope);
}

void sb_os_speak_utf8(sb_arena *arena) {
    earlier_locale *earlier = SB_NEW(arena, earlier_locale, 1);
    earlier->name = sb_copy(arena, setlocale(LC_CTYPE, NULL));
    earlier->scope = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    sb_defer(arena, restore_locale, earlier);
    setlocale(LC_CTYPE, ".utf8");
}
