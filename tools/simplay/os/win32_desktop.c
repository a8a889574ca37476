#include "simplay/os/desktop.h"

#include "simbake/base/os/win32.h"

#include <shlobj.h>
#include <stdio.h>

// The streams go first: their handles die with the console, and a file that is opened later may get the same ones.
bool desktop_close_console(void) {
    DWORD processes[2], mode;
    if (GetConsoleProcessList(processes, 2) != 1 || !GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode))
        return false;
    return freopen("NUL", "w", stdout) && freopen("NUL", "w", stderr) && FreeConsole();
}

// It is often not in the user's profile, but in OneDrive's folder.
const char *desktop_documents(sb_arena *arena) {
    wchar_t path[MAX_PATH];
    bool known = SHGetFolderPathW(NULL, CSIDL_PERSONAL, NULL, SHGFP_TYPE_CURRENT, path) == S_OK;
    return known ? sb_win32_plain_path(arena, path) : "";
}
