#include "pipeline/markup.h"

#include "base/unicode.h"

const char *sb_markup_text(sb_arena *arena, const char *text) {
    static const char special[] = "&<>\"'\n";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "&#10;"};
    sb_writer out = {.arena = arena};
    for (const char *c = sb_utf8_repair(arena, sb_str_of(text ? text : "")); *c; c++) {
        const char *found = strchr(special, *c);
        if (found)
            sb_put_text(&out, entities[found - special]);
        else
            sb_put_u8(&out, (uint8_t)*c < ' ' ? '?' : (uint8_t)*c);
    }
    return sb_writer_text(&out);
}
