#include "simplay/os/fonts.h"

#include "simbake/base/os/os.h"
#include "simbake/base/os/process.h"
#include "simbake/base/os/win32.h"
#include "simbake/base/path.h"

struct font_finder {
    const char *folder; // NULL if Windows does not say where it is installed
    const char *spare;  // the font beside the program, for Wine, which has none of Windows' own; or NULL
};

font_finder *font_finder_new(sb_arena *arena) {
    font_finder *finder = SB_NEW(arena, font_finder, 1);
    wchar_t windows[MAX_PATH];
    UINT units = GetSystemWindowsDirectoryW(windows, MAX_PATH);
    if (units && units < MAX_PATH)
        finder->folder = sb_sprintf(arena, "%s/Fonts", sb_win32_plain_path(arena, windows));
    const char *own = sb_os_own_path(arena);
    finder->spare = own ? sb_path_join(arena, sb_path_folder(arena, own), "DejaVuSans.ttf") : NULL;
    return finder;
}

// Every Windows has the same font for each script.
sb_names font_finder_files(sb_arena *arena, const font_finder *finder, uint32_t character) {
    static const struct {
        uint32_t first, last;
        const char *name;
    } scripts[] = {
        {0x0000, 0x2BFF, "segoeui.ttf"},  {0x0000, 0x2BFF, "arial.ttf"},   {0x2000, 0xFFFF, "YuGothR.ttc"},
        {0x2000, 0xFFFF, "msgothic.ttc"}, {0x0900, 0x0DFF, "Nirmala.ttf"}, {0x0900, 0x0DFF, "Nirmala.ttc"},
        {0x0E00, 0x0EFF, "LeelawUI.ttf"}, {0x1100, 0x11FF, "malgun.ttf"},  {0x3130, 0x318F, "malgun.ttf"},
        {0xAC00, 0xD7FF, "malgun.ttf"},   {0x2E80, 0x9FFF, "msyh.ttc"},    {0x2000, 0x1FFFF, "seguisym.ttf"},
    };
    sb_names files = {0};
    for (size_t i = 0; finder->folder && i < SB_COUNT(scripts); i++) {
        if (character < scripts[i].first || character > scripts[i].last)
            continue;
        const char *path = sb_sprintf(arena, "%s/%s", finder->folder, scripts[i].name);
        if (sb_os_stat(path).kind == SB_FILE_PLAIN)
            SB_PUSH(arena, &files, path);
    }
    if (finder->spare)
        SB_PUSH(arena, &files, finder->spare);
    return files;
}
