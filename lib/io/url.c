#include "io/url.h"

const char *sb_url_unescape(sb_arena *arena, const char *url) {
    char *name = sb_copy(arena, url), *out = name;
    for (const char *c = url; *c; c++) {
        bool is_escape = *c == '%' && sb_hex_value(c[1]) >= 0 && sb_hex_value(c[2]) >= 0;
        int byte = is_escape ? sb_hex_value(c[1]) * 16 + sb_hex_value(c[2]) : 0;
        *out++ = (char)(byte ? byte : *c);
        c += byte ? 2 : 0;
    }
    *out = '\0';
    return name;
}
