#include "base/os/win32.h"

#include "base/path.h"

#include <wchar.h>

wchar_t *sb_win32_widen(sb_arena *arena, const char *text) {
    int units = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    if (!units)
        return NULL;
    wchar_t *wide = SB_NEW(arena, wchar_t, (size_t)units);
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, units);
    return wide;
}

char *sb_win32_narrow(sb_arena *arena, const wchar_t *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = SB_NEW(arena, char, (size_t)size + 1);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, size, NULL, NULL);
    return narrow;
}

// ---- Paths

static bool starts(const wchar_t *text, const wchar_t *prefix) {
    return wcsncmp(text, prefix, wcslen(prefix)) == 0;
}

static bool refuse(DWORD error) {
    SetLastError(error);
    return false;
}

// The `\\?\` form is taken literally, so the system first resolves dots, slashes and the current folder.
bool sb_win32_path(const char *path, sb_wide_path *wide) {
    enum { ROOM = SB_WIDE_PATH_UNITS - sizeof "//?/UNC/" };
    sb_wide_path given, full;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, *path ? path : ".", -1, given.at, ROOM))
        return refuse(GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ERROR_FILENAME_EXCED_RANGE : ERROR_INVALID_NAME);
    DWORD units = GetFullPathNameW(given.at, ROOM, full.at, NULL);
    if (!units || units >= ROOM)
        return refuse(units ? ERROR_FILENAME_EXCED_RANGE : ERROR_INVALID_NAME);
    if (starts(full.at, L"\\\\.\\"))
        return refuse(ERROR_BAD_DEVICE);

    bool is_literal = starts(full.at, L"\\\\?\\"), is_share = !is_literal && starts(full.at, L"\\\\");
    const wchar_t *prefix = is_literal ? L"" : is_share ? L"\\\\?\\UNC" : L"\\\\?\\";
    size_t prefix_units = wcslen(prefix);
    wmemcpy(wide->at, prefix, prefix_units);
    wmemcpy(wide->at + prefix_units, full.at + is_share, units - is_share + 1);
    const wchar_t *colon = wcsrchr(wide->at, L':');
    return !colon || colon == wide->at + wcslen(L"\\\\?\\C") || refuse(ERROR_INVALID_NAME);
}

const char *sb_win32_plain_path(sb_arena *arena, const wchar_t *wide) {
    char *path = sb_win32_narrow(arena, wide);
    for (char *c = path; (c = strchr(c, '\\'));)
        *c = '/';
    if (!sb_str_starts_nocase(sb_str_of(path), "//?/"))
        return path;
    if (!sb_str_starts_nocase(sb_str_of(path), "//?/UNC/"))
        return path[5] == ':' ? path + strlen("//?/") : path; // a volume with no letter has no other name
    path += strlen("//?/UN");
    *path = '/';
    return sb_path_root_size(path) > 1 ? path : sb_path_join(arena, path, "");
}

HANDLE sb_win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags) {
    sb_wide_path wide;
    return sb_win32_path(path, &wide) ? CreateFileW(wide.at, access, SB_SHARE_ALL, NULL, disposition, flags, NULL)
                                      : INVALID_HANDLE_VALUE;
}

// ---- Errors

const char *sb_win32_error(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
    case ERROR_BAD_NET_NAME: return "no such file or folder";
    case ERROR_ACCESS_DENIED:
    case ERROR_PRIVILEGE_NOT_HELD: return "permission denied";
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
    case ERROR_USER_MAPPED_FILE: return "another program is using it";
    case ERROR_DIRECTORY:
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return "a file stands where a folder should be";
    case ERROR_DIR_NOT_EMPTY: return "the folder is not empty";
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return "the disk is full";
    case ERROR_FILE_TOO_LARGE: return "the file would be too large";
    case ERROR_WRITE_PROTECT: return "the disk is read-only";
    case ERROR_FILENAME_EXCED_RANGE: return "the name is too long";
    case ERROR_INVALID_NAME:
    case ERROR_BAD_PATHNAME: return "Windows allows no such name";
    case ERROR_BAD_DEVICE: return "it is not an ordinary file";
    case ERROR_CANT_RESOLVE_FILENAME: return "too many links";
    case ERROR_TOO_MANY_OPEN_FILES: return "too many open files";
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return "out of memory";
    default: return "input/output error";
    }
}
