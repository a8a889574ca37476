#include "base/os/process.h"

#include "base/os/os.h"
#include "base/os/win32.h"

// NULL if it is not installed.
static const char *font_file(sb_arena *arena, const char *name) {
    wchar_t folder[MAX_PATH];
    UINT units = GetSystemWindowsDirectoryW(folder, MAX_PATH);
    if (!units || units >= MAX_PATH)
        return NULL;
    const char *path = sb_sprintf(arena, "%s/Fonts/%s", sb_win32_plain_path(arena, folder), name);
    return sb_os_stat(path).kind == SB_FILE_PLAIN ? path : NULL;
}

sb_names sb_os_common_fonts(sb_arena *arena) {
    static const char *const usual[] = {"segoeui.ttf", "arial.ttf", "YuGothR.ttc", "msgothic.ttc"};
    sb_names found = {0};
    for (size_t i = 0; i < SB_COUNT(usual); i++) {
        const char *path = font_file(arena, usual[i]);
        if (path)
            SB_PUSH(arena, &found, path);
    }
    return found;
}

// Every Windows has the same font for each script.
const char *sb_os_font_with(sb_arena *arena, uint32_t character) {
    static const struct {
        uint32_t first, last;
        const char *name;
    } scripts[] = {
        {0x0900, 0x0DFF, "Nirmala.ttf"}, {0x0900, 0x0DFF, "Nirmala.ttc"},   {0x0E00, 0x0EFF, "LeelawUI.ttf"},
        {0x1100, 0x11FF, "malgun.ttf"},  {0x3130, 0x318F, "malgun.ttf"},    {0xAC00, 0xD7FF, "malgun.ttf"},
        {0x2E80, 0x9FFF, "msyh.ttc"},    {0x2000, 0x1FFFF, "seguisym.ttf"},
    };
    const char *path = NULL;
    for (size_t i = 0; !path && i < SB_COUNT(scripts); i++)
        if (character >= scripts[i].first && character <= scripts[i].last)
            path = font_file(arena, scripts[i].name);
    return path;
}
