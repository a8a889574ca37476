#include "base/os/library.h"

#include <dlfcn.h>
#include <pthread.h>

// What it guards is the whole process's.
static pthread_mutex_t setup_lock = PTHREAD_MUTEX_INITIALIZER; // NOLINT(*-avoid-non-const-global-variables)

void sb_os_begin_library_setup(void) {
    pthread_mutex_lock(&setup_lock);
}

void sb_os_end_library_setup(void) {
    pthread_mutex_unlock(&setup_lock);
}

static bool cannot_load(const char *library, const char *file, sb_diags *diags) {
    const char *reason = dlerror();
    return sb_fail(diags, SB_DIAG_MISSING_LIBRARY, sb_in_file(file),
                   "this needs the library %s, which does not load: %s", library,
                   reason ? reason : "it lacks a function");
}

bool sb_os_load_library(const char *library, const char *const *names, void *table, const char *file, sb_diags *diags) {
    void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle)
        return cannot_load(library, file, diags);
    // POSIX has a function's address the size of any other.
    for (void *address; *names && (address = dlsym(handle, *names)); names++)
        table = (char *)memcpy(table, (const void *)&address, sizeof address) + sizeof address;
    bool whole = !*names || cannot_load(library, file, diags);
    dlclose(handle);
    return whole;
}
