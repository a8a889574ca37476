#include "simplay/os/desktop.h"

#include "simbake/base/os/os.h"
#include "simbake/base/os/process.h"
#include "simbake/base/path.h"

bool desktop_close_console(void) {
    return false;
}

const char *desktop_documents(sb_arena *arena) {
    const char *home = sb_os_variable(arena, "HOME");
    home = sb_path_normal(arena, home ? home : "");
    const char *documents = sb_path_join(arena, home, "Documents");
    return sb_os_stat(documents).kind == SB_FILE_FOLDER ? documents : home;
}
