#include "io/base64.h"

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const char *sb_base64_encode(sb_arena *arena, sb_bytes bytes) {
    char *text = sb_alloc(arena, (size_t)bytes.count / 3 + 2, 4), *out = text;
    for (size_t at = 0; at < bytes.count; at += 3) {
        size_t size = SB_MIN(bytes.count - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < size; i++)
            bits |= (uint32_t)bytes.at[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            *out++ = (char)(i <= size ? alphabet[bits >> (18 - 6 * i) & 63] : '=');
    }
    return text;
}

bool sb_base64_decode(sb_arena *arena, sb_str text, sb_bytes *bytes) {
    uint8_t digits[256] = {0}; // one more than each character's value
    for (uint8_t i = 0; i < 64; i++)
        digits[(uint8_t)alphabet[i]] = i + 1;
    while (text.size && text.at[text.size - 1] == '=')
        text.size--;

    *bytes = (sb_bytes){.at = sb_alloc_raw(arena, text.size / 4 + 1, 3)};
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint32_t digit = digits[(uint8_t)text.at[i]];
        if (!digit)
            return false;
        bits = (bits & 0xFF) << 6 | (digit - 1);
        held += 6;
        if (held >= 8) {
            held -= 8;
            bytes->at[bytes->count++] = (uint8_t)(bits >> held);
        }
    }
    return true;
}
