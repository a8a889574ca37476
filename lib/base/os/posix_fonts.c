#include "base/os/process.h"

#include "base/os/os.h"

sb_names sb_os_common_fonts(sb_arena *arena) {
    static const char *const usual[] = {
        "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf",
        "/usr/share/fonts/dejavu-sans-fonts/DejaVuSans.ttf",
        "/usr/share/fonts/TTF/DejaVuSans.ttf",
        "/usr/share/fonts/truetype/droid/DroidSansFallbackFull.ttf",
        "/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc",
        "/System/Library/Fonts/Helvetica.ttc",
        "/Library/Fonts/Arial Unicode.ttf",
    };
    sb_names found = {0};
    for (size_t i = 0; i < SB_COUNT(usual); i++)
        if (sb_os_stat(usual[i]).kind == SB_FILE_PLAIN)
            SB_PUSH(arena, &found, usual[i]);
    return found;
}

// Asking fontconfig's program spares every simbake the library.
const char *sb_os_font_with(sb_arena *arena, uint32_t character) {
    sb_arena *scratch = sb_arena_child(arena);
    const char *arguments[] = {"fc-match", "--format=%{file}", sb_sprintf(scratch, "sans:charset=%x", character), NULL};
    const char *path = NULL;
    sb_process *search;
    if (!sb_os_start(scratch, arguments, (sb_process_options){.capture_output = true, .hide_errors = true}, &search)) {
        sb_process_result result = sb_os_wait(search, 5);
        if (result.state == SB_PROCESS_EXITED && result.code == 0 && result.output.count)
            path = sb_str_copy(arena, sb_str_of_bytes(result.output));
    }
    sb_arena_free(scratch);
    return path;
}
