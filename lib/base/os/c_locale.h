// A host may have called setlocale(), which would change how Lua and libxml2 read numbers and letters.
#pragma once

typedef struct sb_host_locale {
    void *handle;
    int threading;
} sb_host_locale;

// Sets this thread's locale to "C" until sb_os_leave_c_locale() gets the result. No longjmp may cross the two calls.
sb_host_locale sb_os_enter_c_locale(void);
void sb_os_leave_c_locale(sb_host_locale host);
