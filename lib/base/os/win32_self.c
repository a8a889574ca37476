// This process: its arguments, console and temporary folders.
#include "base/os/process.h"

#include "base/interrupts.h"
#include "base/os/building.h"
#include "base/os/os.h"
#include "base/os/win32.h"
#include "base/path.h"

#include <fcntl.h>
#include <io.h>
#include <sddl.h>
#include <shellapi.h>
#include <stdio.h>
#include <wchar.h>

static void free_local(void *memory) {
    LocalFree(memory);
}

// main()'s arguments are in the system's code page, which cannot hold every letter, so this reads the wide ones.
char **sb_os_arguments(sb_arena *arena, char **argv) {
    (void)argv;
    int count;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!wide)
        sb_out_of_memory(arena);
    sb_defer(arena, free_local, wide);
    char **arguments = SB_NEW(arena, char *, (size_t)count + 1);
    for (int i = 1; i < count; i++)
        arguments[i - 1] = sb_win32_narrow(arena, wide[i]);
    return arguments;
}

const char *sb_os_variable(sb_arena *arena, const char *name) {
    const wchar_t *wide_name = sb_win32_widen(arena, name);
    DWORD units = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *value = SB_NEW(arena, wchar_t, (size_t)units + 1);
    return units && GetEnvironmentVariableW(wide_name, value, units) && *value ? sb_win32_narrow(arena, value) : NULL;
}

const char *sb_os_own_path(sb_arena *arena) {
    sb_wide_path path;
    DWORD units = GetModuleFileNameW(NULL, path.at, SB_COUNT(path.at));
    return units && units < SB_COUNT(path.at) ? sb_os_real_path(arena, sb_win32_plain_path(arena, path.at)) : NULL;
}

// ---- The console

typedef struct console {
    UINT code_page; // 0 if there is no console
    DWORD mode;
    bool has_mode;
} console;

// The console outlives us, and the shell expects it as it was.
static void restore_console(void *context) {
    const console *earlier = context;
    fflush(NULL);
    if (earlier->code_page)
        SetConsoleOutputCP(earlier->code_page);
    if (earlier->has_mode)
        SetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), earlier->mode);
}

void sb_os_prepare_output(sb_arena *arena) {
    console *earlier = SB_NEW(arena, console, 1);
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    earlier->code_page = GetConsoleOutputCP();
    earlier->has_mode = GetConsoleMode(output, &earlier->mode);
    sb_defer(arena, restore_console, earlier);
    SetConsoleOutputCP(CP_UTF8);
    if (earlier->has_mode)
        SetConsoleMode(output, earlier->mode | ENABLE_PROCESSED_OUTPUT | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    FILE *streams[] = {stdout, stderr};
    for (size_t i = 0; i < SB_COUNT(streams); i++)
        if (_fileno(streams[i]) >= 0)
            _setmode(_fileno(streams[i]), _O_BINARY);
}

// ---- Temporary folders

// This runs as an arena dies, so it allocates nothing: each name is added to the one path in turn.
static void remove_tree(sb_wide_path *path, DWORD attributes) {
    size_t units = wcslen(path->at);
    WIN32_FIND_DATAW entry;
    HANDLE search = INVALID_HANDLE_VALUE;
    if (attributes & FILE_ATTRIBUTE_DIRECTORY && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT) &&
        units + 1 + SB_COUNT(entry.cFileName) < SB_COUNT(path->at)) {
        wmemcpy(path->at + units, L"\\*", 3);
        search = FindFirstFileW(path->at, &entry);
    }
    if (search != INVALID_HANDLE_VALUE) {
        do {
            wmemcpy(path->at + units + 1, entry.cFileName, wcslen(entry.cFileName) + 1);
            if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0)
                remove_tree(path, entry.dwFileAttributes);
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    path->at[units] = L'\0';
    if (attributes & FILE_ATTRIBUTE_DIRECTORY)
        RemoveDirectoryW(path->at);
    else
        DeleteFileW(path->at);
}

static void remove_folder(void *folder) {
    DWORD attributes = GetFileAttributesW(((sb_wide_path *)folder)->at);
    if (attributes != INVALID_FILE_ATTRIBUTES)
        remove_tree(folder, attributes);
}

void sb_os_remove_tree(const char *folder) {
    sb_wide_path path;
    if (sb_win32_path(folder, &path))
        remove_folder(&path);
}

// Returns 0 or an error. The folder is open to its owner, the system and the administrators.
static DWORD make_private_folder(const sb_wide_path *path) {
    SECURITY_ATTRIBUTES security = {sizeof security};
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(L"D:P(A;OICI;FA;;;OW)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)",
                                                              SDDL_REVISION_1, &security.lpSecurityDescriptor, NULL))
        return GetLastError();
    DWORD error = CreateDirectoryW(path->at, &security) ? 0 : GetLastError();
    LocalFree(security.lpSecurityDescriptor);
    return error;
}

const char *sb_os_temporary_folder(sb_arena *arena, const char **folder) {
    wchar_t parent[MAX_PATH + 2];
    sb_wide_path *path = SB_NEW(arena, sb_wide_path, 1);
    DWORD units = GetTempPathW(SB_COUNT(parent), parent);
    sb_interrupts_hold(arena);
    DWORD error = units && units < SB_COUNT(parent) && !sb_interrupted() ? ERROR_ALREADY_EXISTS : ERROR_PATH_NOT_FOUND;
    for (uint32_t number = (uint32_t)(sb_os_time_ns() / 100); error == ERROR_ALREADY_EXISTS; number++) {
        *folder = sb_path_join(arena, sb_win32_plain_path(arena, parent),
                               sb_sprintf(arena, "simbake-%lx-%x", GetCurrentThreadId(), number));
        error = sb_win32_path(*folder, path) ? make_private_folder(path) : GetLastError();
    }
    if (error)
        return "the folder for temporary files is missing, full or read-only";
    sb_defer(arena, remove_folder, path);
    return NULL;
}
