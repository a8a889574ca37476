#include "base/os/process.h"

#include "base/os/os.h"
#include "base/path.h"

const char *sb_os_program_beside(sb_arena *arena, const char *name) {
    const char *own = sb_os_own_path(arena);
    if (!own)
        return NULL;
    const char *path = sb_path_join(arena, sb_path_folder(arena, own), sb_sprintf(arena, "%s" SB_PROGRAM_SUFFIX, name));
    return sb_os_stat(path).kind == SB_FILE_PLAIN ? path : NULL;
}
