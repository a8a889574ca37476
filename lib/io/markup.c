#include "io/markup.h"

#include "base/unicode.h"

const char *sb_markup_text(sb_arena *arena, const char *text) {
    static const char special[] = "&<>\"'\n";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;", "&#10;"};
    sb_writer out = {.arena = arena};
    for (sb_str rest = sb_str_of(text ? text : ""); rest.size;) {
        const char *found = strchr(special, *rest.at);
        uint32_t c = sb_utf8_take(&rest);
        if (found)
            sb_put_text(&out, entities[found - special]);
        else if (c == SB_NONE || c == 0xFFFE || c == 0xFFFF) // XML forbids the last two
            sb_put_utf8(&out, SB_REPLACEMENT_CHARACTER);
        else
            sb_put_utf8(&out, sb_is_control(c) ? '?' : c);
    }
    return sb_writer_text(&out);
}
