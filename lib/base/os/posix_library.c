#include "base/os/library.h"

#include <dlfcn.h>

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
