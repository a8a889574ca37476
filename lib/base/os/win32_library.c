#include "base/os/library.h"

#include "base/os/win32.h"

static bool cannot_load(const char *library, const char *reason, const char *file, sb_diags *diags) {
    return sb_fail(diags, SB_DIAG_MISSING_LIBRARY, sb_in_file(file),
                   "this needs the library %s, which does not load: %s", library, reason);
}

// It is looked for beside the program and in the system's folder, and not in the current one, which may be an add-on's.
bool sb_os_load_library(const char *library, const char *const *names, void *table, const char *file, sb_diags *diags) {
    wchar_t wide[MAX_PATH];
    HMODULE module = MultiByteToWideChar(CP_UTF8, 0, library, -1, wide, MAX_PATH)
                         ? LoadLibraryExW(wide, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
                         : NULL;
    if (!module)
        return cannot_load(library, "it is missing or damaged, or one that it needs is", file, diags);
    for (FARPROC address; *names && (address = GetProcAddress(module, *names)); names++)
        table = (char *)memcpy(table, (const void *)&address, sizeof address) + sizeof address;
    return !*names || cannot_load(library, "it lacks a function", file, diags);
}
