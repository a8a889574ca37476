// This process: its arguments and temporary folders.
#include "base/os/process.h"

#include "base/interrupts.h"
#include "base/os/os.h"
#include "base/path.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

char **sb_os_arguments(sb_arena *arena, char **argv) {
    (void)arena;
    return argv + (*argv != NULL);
}

const char *sb_os_variable(sb_arena *arena, const char *name) {
    const char *value = getenv(name);
    return value && *value ? sb_copy(arena, value) : NULL;
}

void sb_os_prepare_output(sb_arena *arena) {
    (void)arena;
}

const char *sb_os_own_path(sb_arena *arena) {
#ifdef __APPLE__
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? sb_os_real_path(arena, path) : NULL;
#else
    return sb_os_real_path(arena, "/proc/self/exe");
#endif
}

// ---- Temporary folders

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info, (void)kind, (void)place;
    remove(path);
    return 0;
}

void sb_os_remove_tree(const char *folder) {
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_folder(void *folder) {
    sb_os_remove_tree(folder);
}

const char *sb_os_temporary_folder(sb_arena *arena, const char **folder) {
    const char *parent = sb_os_variable(arena, "TMPDIR");
    char *path = sb_copy(arena, sb_path_join(arena, parent ? parent : "/tmp", "simbake-XXXXXX"));
    sb_interrupts_hold(arena);
    if (sb_interrupted() || !mkdtemp(path))
        return "the folder for temporary files is missing, full or read-only";
    sb_defer(arena, remove_folder, path);
    *folder = path;
    return NULL;
}
