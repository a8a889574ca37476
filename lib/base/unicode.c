#include "base/unicode.h"

uint32_t sb_utf8_take(sb_str *text) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *at = (const uint8_t *)text->at;
    size_t size = at[0] < 0x80 ? 1 : at[0] < 0xE0 ? 2 : at[0] < 0xF0 ? 3 : 4;
    bool valid = size <= text->size && (at[0] & 0xC0) != 0x80 && at[0] < 0xF8;
    uint32_t character = size == 1 ? at[0] : at[0] & (0x7FU >> size);
    for (size_t i = 1; valid && i < size; i++) {
        valid = (at[i] & 0xC0) == 0x80;
        character = character << 6 | (at[i] & 0x3FU);
    }
    valid = valid && character >= least[size] && character <= 0x10FFFF && (character < 0xD800 || character > 0xDFFF);
    *text = sb_str_skip(*text, valid ? size : 1);
    return valid ? character : SB_NONE;
}

void sb_put_utf8(sb_writer *out, uint32_t character) {
    static const uint8_t leads[] = {0x00, 0xC0, 0xE0, 0xF0};
    unsigned trailing = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    sb_put_u8(out, (uint8_t)(leads[trailing] | character >> (6 * trailing)));
    while (trailing--)
        sb_put_u8(out, (uint8_t)(0x80 | (character >> (6 * trailing) & 0x3F)));
}

// Every source passes through here, so it goes a word at a time.
size_t sb_ascii_prefix(sb_str text) {
    size_t size = 0;
    for (uint64_t words[2]; size + sizeof words <= text.size; size += sizeof words) {
        memcpy(words, text.at + size, sizeof words);
        if ((words[0] | words[1]) & 0x8080808080808080U)
            break;
    }
    while (size < text.size && (uint8_t)text.at[size] < 0x80)
        size++;
    return size;
}

bool sb_utf8_is_valid(sb_str text) {
    while ((text = sb_str_skip(text, sb_ascii_prefix(text))).size)
        if (sb_utf8_take(&text) == SB_NONE)
            return false;
    return true;
}

char *sb_utf8_repair(sb_arena *arena, sb_str text) {
    if (!text.size || (sb_utf8_is_valid(text) && !memchr(text.at, 0, text.size)))
        return sb_str_copy(arena, text);
    sb_writer out = {.arena = arena};
    while (text.size) {
        uint32_t character = sb_utf8_take(&text);
        sb_put_utf8(&out, character && character != SB_NONE ? character : SB_REPLACEMENT_CHARACTER);
    }
    return sb_writer_text(&out);
}

bool sb_is_control(uint32_t c) {
    return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x61C || c == 0x200E || c == 0x200F ||
           (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

void sb_disarm_controls(char *text) {
    for (sb_str rest = sb_str_of(text); rest.size;) {
        char *at = text + (rest.at - text);
        uint32_t character = sb_utf8_take(&rest);
        if (sb_is_control(character) || character == SB_NONE)
            memset(at, character == '\t' ? ' ' : '?', (size_t)(rest.at - at));
    }
}

sb_look_alike sb_first_look_alike(sb_str text) {
    static const struct {
        uint16_t first, last;
        char meant;
    } ranges[] = {
        {0xA0, 0xA0, ' '},     {0xAD, 0xAD, 0},        {0x2000, 0x200A, ' '}, {0x200B, 0x200B, 0},
        {0x2010, 0x2015, '-'}, {0x2018, 0x201B, '\''}, {0x201C, 0x201F, '"'}, {0x202F, 0x202F, ' '},
        {0x2212, 0x2212, '-'}, {0x3000, 0x3000, ' '},  {0xFEFF, 0xFEFF, 0},
    };
    while (text.size) {
        uint32_t c = sb_utf8_take(&text);
        if (c >= 0xFF01 && c <= 0xFF5E) // ASCII at full width
            return (sb_look_alike){c, (char)(c - 0xFF01 + '!')};
        for (size_t i = 0; i < SB_COUNT(ranges) && c >= ranges[i].first; i++)
            if (c <= ranges[i].last)
                return (sb_look_alike){c, ranges[i].meant};
    }
    return (sb_look_alike){0};
}
