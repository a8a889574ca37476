#include "simplay/os/desktop.h"

#include <stdio.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

// The streams go first: their handles die with the console, and a file that is opened later may get the same ones.
bool desktop_close_console(void) {
    DWORD processes[2], mode;
    if (GetConsoleProcessList(processes, 2) != 1 || !GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode))
        return false;
    return freopen("NUL", "w", stdout) && freopen("NUL", "w", stderr) && FreeConsole();
}
