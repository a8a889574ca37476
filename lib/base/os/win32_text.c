#include "base/os/os.h"

#include "base/os/win32.h"

#include <limits.h>

// Windows passes off a byte that its page leaves undefined as a control, or as a character for private use.
static bool stands_for_no_character(wchar_t unit) {
    return (unit >= 0x80 && unit <= 0x9F) || (unit >= 0xF8F0 && unit <= 0xF8FF);
}

const char *sb_os_decode(sb_arena *arena, sb_str text, unsigned code_page) {
    if (!text.size || text.size > INT_MAX / 3)
        return text.size ? NULL : "";
    sb_arena *scratch = sb_arena_child(arena);
    wchar_t *wide = SB_NEW(scratch, wchar_t, text.size + 1);
    int units = MultiByteToWideChar(code_page, MB_ERR_INVALID_CHARS, text.at, (int)text.size, wide, (int)text.size);
    bool valid = units > 0;
    for (int i = 0; i < units; i++)
        valid &= !stands_for_no_character(wide[i]);
    const char *decoded = valid ? sb_win32_narrow(arena, wide) : NULL;
    sb_arena_free(scratch);
    return decoded;
}
