#include "base/os/os.h"

#include "base/hash.h"
#include "base/os/win32.h"
#include "base/path.h"

#include <wchar.h>

// Opens a file or folder only to query its attributes.
static HANDLE open_to_ask(const char *path) {
    return sb_win32_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

// Some network disks give files no index, so there the path is hashed instead.
static uint64_t file_number(HANDLE file, const BY_HANDLE_FILE_INFORMATION *about) {
    uint64_t number = (uint64_t)about->nFileIndexHigh << 32 | about->nFileIndexLow;
    if (number && number != UINT64_MAX)
        return number;
    sb_wide_path name;
    DWORD units = GetFinalPathNameByHandleW(file, name.at, SB_COUNT(name.at), VOLUME_NAME_NONE);
    return units < SB_COUNT(name.at) ? sb_hash(name.at, units * sizeof(wchar_t)) : 0;
}

static sb_file_info describe(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION about;
    FILE_BASIC_INFO times;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about) ||
        !GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times))
        return (sb_file_info){.kind = SB_FILE_SPECIAL};
    int64_t modified = times.LastWriteTime.QuadPart, changed = times.ChangeTime.QuadPart; // FAT keeps only the first
    return (sb_file_info){
        .kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? SB_FILE_FOLDER : SB_FILE_PLAIN,
        .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
        .device = about.dwVolumeSerialNumber,
        .inode = file_number(file, &about),
        .modified_ns = sb_win32_nanoseconds(modified),
        .changed_ns = sb_win32_nanoseconds(changed ? changed : modified),
    };
}

sb_file_info sb_os_stat(const char *path) {
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE)
        return (sb_file_info){.kind = GetLastError() == ERROR_BAD_DEVICE ? SB_FILE_SPECIAL : SB_FILE_MISSING};
    sb_file_info info = describe(file);
    CloseHandle(file);
    return info;
}

static void close_file(void *file) {
    CloseHandle(file);
}

static const char *read_whole(sb_arena *arena, HANDLE file, sb_bytes *bytes) {
    enum { PIECE = 16 << 20 }; // network disks refuse much larger ones
    sb_file_info info = describe(file);
    if (info.kind != SB_FILE_PLAIN)
        return info.kind == SB_FILE_FOLDER ? "it is a folder" : "it is not an ordinary file";
    if (info.size > SB_LIMIT_FILE_BYTES)
        return "it is larger than 2 GiB (SB_LIMIT_FILE_BYTES)";
    *bytes = (sb_bytes){.at = sb_alloc_raw(arena, (size_t)info.size + 1, 1)};
    for (DWORD got = 1; got && bytes->count < info.size; bytes->count += got)
        if (!ReadFile(file, bytes->at + bytes->count, (DWORD)SB_MIN(info.size - bytes->count, PIECE), &got, NULL))
            return sb_win32_error();
    bytes->at[bytes->count] = '\0';
    return NULL;
}

const char *sb_os_read(sb_arena *arena, const char *path, sb_bytes *bytes) {
    sb_arena *scope = sb_arena_child(arena);
    HANDLE file = sb_win32_open(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
    const char *error = file == INVALID_HANDLE_VALUE ? sb_win32_error() : NULL;
    if (!error) {
        sb_defer(scope, close_file, file);
        error = read_whole(arena, file, bytes);
    }
    sb_arena_free(scope);
    return error;
}

static void close_search(void *search) {
    FindClose(search);
}

static sb_file_kind listed_kind(const WIN32_FIND_DATAW *entry) {
    if (entry->dwFileAttributes & (FILE_ATTRIBUTE_REPARSE_POINT | FILE_ATTRIBUTE_DEVICE))
        return SB_FILE_MISSING;
    return entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? SB_FILE_FOLDER : SB_FILE_PLAIN;
}

static const char *list_into(sb_arena *arena, sb_arena *scope, const char *folder, sb_folder_entries *entries) {
    sb_wide_path pattern;
    WIN32_FIND_DATAW entry;
    if (!sb_win32_path(sb_path_join(scope, folder, "*"), &pattern))
        return sb_win32_error();
    HANDLE search =
        FindFirstFileExW(pattern.at, FindExInfoBasic, &entry, FindExSearchNameMatch, NULL, FIND_FIRST_EX_LARGE_FETCH);
    if (search == INVALID_HANDLE_VALUE) // the top of an empty drive has not even a "."
        return GetLastError() == ERROR_FILE_NOT_FOUND ? NULL : sb_win32_error();
    sb_defer(scope, close_search, search);
    do {
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
            SB_PUSH(arena, entries, (sb_folder_entry){sb_win32_narrow(arena, entry.cFileName), listed_kind(&entry)});
    } while (FindNextFileW(search, &entry));
    return GetLastError() == ERROR_NO_MORE_FILES ? NULL : sb_win32_error();
}

const char *sb_os_survey(sb_arena *arena, const char *folder, sb_folder_entries *entries) {
    *entries = (sb_folder_entries){0};
    sb_arena *scope = sb_arena_child(arena);
    const char *error = list_into(arena, scope, folder, entries);
    sb_arena_free(scope);
    return error;
}

// Some virtual disks cannot say where a handle leads. They have no links either.
const char *sb_os_real_path(sb_arena *arena, const char *path) {
    HANDLE file = open_to_ask(path);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    sb_wide_path real;
    DWORD units = GetFinalPathNameByHandleW(file, real.at, SB_COUNT(real.at), VOLUME_NAME_DOS);
    CloseHandle(file);
    bool known = units ? units < SB_COUNT(real.at) : sb_win32_path(path, &real);
    return known ? sb_win32_plain_path(arena, real.at) : NULL;
}

// ---- Writing

static bool is_folder(const sb_wide_path *path) {
    DWORD attributes = GetFileAttributesW(path->at);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

// Makes the ancestors first, by truncating the path in place and then restoring it.
static const char *make_folder(sb_wide_path *folder) {
    if (is_folder(folder) || CreateDirectoryW(folder->at, NULL))
        return NULL;
    wchar_t *slash = wcsrchr(folder->at, L'\\');
    if (GetLastError() == ERROR_PATH_NOT_FOUND && slash > folder->at + wcslen(L"\\\\?\\C:")) {
        *slash = L'\0';
        const char *error = make_folder(folder);
        *slash = L'\\';
        if (error || CreateDirectoryW(folder->at, NULL))
            return error;
    }
    const char *error = sb_win32_error();
    return is_folder(folder) ? NULL : error; // another process may have made it
}

const char *sb_os_make_folder(sb_arena *arena, const char *folder) {
    (void)arena;
    sb_wide_path wide;
    return sb_win32_path(folder, &wide) ? make_folder(&wide) : sb_win32_error();
}

static const char *write_all(HANDLE file, sb_bytes bytes) {
    enum { PIECE = 16 << 20 };
    for (DWORD done = 0, put; done < bytes.count; done += put)
        if (!WriteFile(file, bytes.at + done, SB_MIN(bytes.count - done, PIECE), &put, NULL))
            return sb_win32_error();
    return NULL;
}

const char *sb_os_write_beside(sb_arena *arena, const char *path, sb_bytes bytes, const char **temporary) {
    HANDLE file = INVALID_HANDLE_VALUE;
    for (unsigned attempt = 0; file == INVALID_HANDLE_VALUE; attempt++) {
        *temporary = sb_sprintf(arena, "%s.%lu-%u.part", path, GetCurrentProcessId(), attempt);
        file = sb_win32_open(*temporary, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL);
        if (file == INVALID_HANDLE_VALUE && GetLastError() != ERROR_FILE_EXISTS)
            return sb_win32_error();
    }
    const char *error = write_all(file, bytes);
    if (!CloseHandle(file) && !error)
        error = sb_win32_error();
    if (error)
        sb_os_remove(*temporary);
    return error;
}

// Windows replaces no file that is open, and virus scanners, indexers and our own player all open files for a moment.
const char *sb_os_rename(const char *from, const char *to) {
    enum { LONGEST_PAUSE_MS = 1024 };
    sb_wide_path wide_from, wide_to;
    if (!sb_win32_path(from, &wide_from) || !sb_win32_path(to, &wide_to))
        return sb_win32_error();
    for (DWORD pause_ms = 1; !MoveFileExW(wide_from.at, wide_to.at, MOVEFILE_REPLACE_EXISTING); pause_ms *= 2) {
        if (GetLastError() != ERROR_ACCESS_DENIED && GetLastError() != ERROR_SHARING_VIOLATION)
            return sb_win32_error();
        if (is_folder(&wide_to))
            return "it is a folder";
        if (pause_ms > LONGEST_PAUSE_MS)
            return "it is read-only, or another program is using it";
        Sleep(pause_ms);
    }
    return NULL;
}

const char *sb_os_remove(const char *path) {
    sb_wide_path wide;
    bool gone = sb_win32_path(path, &wide) && (is_folder(&wide) ? RemoveDirectoryW(wide.at) : DeleteFileW(wide.at));
    return gone ? NULL : sb_win32_error();
}
