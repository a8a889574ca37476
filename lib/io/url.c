#include "io/url.h"

#include "base/bytes.h"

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

const char *sb_url_escape(sb_arena *arena, const char *name, const char *kept) {
    sb_writer url = {.arena = arena};
    for (const char *c = name; *c; c++) {
        if (sb_is_letter(*c) || sb_is_digit(*c) || strchr("-._~", *c) || strchr(kept, *c))
            sb_put_u8(&url, (uint8_t)*c);
        else
            sb_print(&url, "%%%02X", (uint8_t)*c);
    }
    return sb_writer_text(&url);
}
