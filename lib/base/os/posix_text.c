#include "base/os/os.h"

#include <iconv.h>
#include <stdio.h>

const char *sb_os_decode(sb_arena *arena, sb_str text, unsigned code_page) {
    size_t in_left = text.size, out_left = text.size * 3; // no byte of these pages needs more
    char *decoded = sb_alloc(arena, out_left + 1, 1), *out = decoded, *in = (char *)text.at;

    char name[16];
    snprintf(name, sizeof name, "CP%u", code_page);
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        return NULL;
    size_t result = iconv(converter, &in, &in_left, &out, &out_left);
    iconv_close(converter);
    return result == (size_t)-1 ? NULL : decoded;
}
