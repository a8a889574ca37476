// What LeakSanitizer needs to tell the player's leaks from those of its libraries. Other builds have none of this.
#include "simbake/base/core.h"

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define UNDER_ASAN
#endif
#endif

#if (defined(UNDER_ASAN) || defined(__SANITIZE_ADDRESS__)) && defined(__linux__)
// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the sanitizer's names
const char *__lsan_default_suppressions(void), *__lsan_default_options(void);
int dlclose(void *library);

// What D-Bus allocates for SDL outlives SDL_Quit().
const char *__lsan_default_suppressions(void) {
    return "leak:libdbus-1.so\n";
}

// The sanitizer guesses where a loaded driver's thread-local block begins, and now and then crashes on a wrong guess.
const char *__lsan_default_options(void) {
    return "print_suppressions=0:intercept_tls_get_addr=0";
}
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

// OpenGL drivers hold memory for as long as they are loaded, and it would seem lost once SDL had unloaded them.
int dlclose(void *library) {
    (void)library;
    return 0;
}
#endif
