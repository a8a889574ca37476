#include "io/url.h"

static int hex_digit(char c) {
    c = sb_lower(c);
    return sb_is_digit(c) ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

const char *sb_url_unescape(sb_arena *arena, const char *url) {
    char *name = sb_copy(arena, url), *out = name;
    for (const char *c = url; *c; c++) {
        int byte =
            *c == '%' && hex_digit(c[1]) >= 0 && hex_digit(c[2]) >= 0 ? hex_digit(c[1]) * 16 + hex_digit(c[2]) : 0;
        *out++ = (char)(byte ? byte : *c);
        c += byte ? 2 : 0;
    }
    *out = '\0';
    return name;
}
