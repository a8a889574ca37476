#include "simplay/package_file.h"

#include "base/files.h"
#include "runtime/package.h"

sb_package *read_package(sb_arena *arena, const char *path, sb_diags *diags) {
    sb_files files = sb_files_on(arena, NULL);
    sb_bytes bytes;
    if (!sb_files_read(&files, arena, path, &bytes, diags, SB_ERROR, sb_in_file(path)))
        return NULL;
    sb_package *package = sb_package_in(arena, bytes, path, diags);
    if (!package && !sb_str_ends_nocase(sb_str_of(path), ".sbpk"))
        sb_note(diags, SB_DIAG_USAGE, sb_in_file(path), "simplay plays packages; for a source, use `simbake play`");
    return package;
}
