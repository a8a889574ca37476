#include "base/os/c_locale.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

#ifdef _WIN32

// The old msvcrt.dll has no locale for each thread, and there the host's is left alone.
sb_host_locale sb_os_enter_c_locale(void) {
    sb_host_locale host = {0};
    if (strcmp(setlocale(LC_ALL, NULL), "C") == 0)
        return host;
    host.threading = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE);
    if (host.threading > 0 && (host.handle = _strdup(setlocale(LC_ALL, NULL))))
        setlocale(LC_ALL, "C");
    return host;
}

void sb_os_leave_c_locale(sb_host_locale host) {
    if (host.handle)
        setlocale(LC_ALL, host.handle);
    if (host.threading > 0)
        _configthreadlocale(host.threading);
    free(host.handle);
}

#else

// glibc and musl keep the "C" locale in static memory, so this allocates nothing.
sb_host_locale sb_os_enter_c_locale(void) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return (sb_host_locale){.handle = plain ? uselocale(plain) : NULL};
}

void sb_os_leave_c_locale(sb_host_locale host) {
    if (host.handle)
        freelocale(uselocale(host.handle));
}

#endif
