#include "simplay/package_file.h"

#include "simbake/base/files.h"

static void close_package(void *package) {
    sb_package_close(package);
}

sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags) {
    sb_files files = sb_files_on(arena, NULL);
    sb_bytes bytes;
    if (!sb_files_read(&files, arena, path, &bytes, diags, SB_ERROR, sb_in_file(path)))
        return NULL;
    sb_package *package = sb_package_open(bytes.at, bytes.count, path, diags);
    sb_defer(arena, close_package, package);
    return package;
}
