// A host may have called setlocale(), and Lua and libxml2 would then read numbers and letters its way.
#pragma once

typedef struct sb_host_locale {
    void *handle;
    int threading;
} sb_host_locale;

// Gives this thread alone the "C" locale, until the result is handed back. Nothing may jump out in between.
sb_host_locale sb_os_enter_c_locale(void);
void sb_os_leave_c_locale(sb_host_locale host);
