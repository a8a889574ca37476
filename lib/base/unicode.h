// The characters of UTF-8 text.
#pragma once

#include "base/bytes.h"

#define SB_REPLACEMENT_CHARACTER 0xFFFDU

// Takes one character off `text`, which is not empty. A byte that starts none is taken alone, and gives SB_NONE.
uint32_t sb_utf8_take(sb_str *text);
void sb_put_utf8(sb_writer *out, uint32_t character);
// How many of the first bytes are ASCII.
size_t sb_ascii_prefix(sb_str text);
bool sb_utf8_is_valid(sb_str text);

// A terminated copy that is valid UTF-8: stray bytes and NULs become U+FFFD.
SB_NEVER_NULL char *sb_utf8_repair(sb_arena *arena, sb_str text);

// Whether a terminal or a viewer would act on the character: a control, a line break or a change of direction.
bool sb_is_control(uint32_t character);
// Overwrites control characters and invalid bytes with '?'. A tab becomes a space.
void sb_disarm_controls(char *text);

// A character that word processors, web pages and Asian keyboards leave where ASCII was meant.
typedef struct sb_look_alike {
    uint32_t character; // 0 if there is none
    char meant;         // NUL for one that cannot be seen
} sb_look_alike;
sb_look_alike sb_first_look_alike(sb_str text);
