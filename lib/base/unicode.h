// UTF-8, and the legacy code pages that old content is saved in.
#pragma once

#include "base/bytes.h"

#define SB_REPLACEMENT_CHARACTER 0xFFFDU

// Takes one character off `text`, which is not empty. A byte that starts none is taken alone, and gives SB_NONE.
uint32_t sb_utf8_take(sb_str *text);
void sb_put_utf8(sb_writer *out, uint32_t character);
bool sb_utf8_is_valid(sb_str text);

// A terminated copy that is valid UTF-8: stray bytes and NULs become U+FFFD.
SB_NEVER_NULL char *sb_utf8_repair(sb_arena *arena, sb_str text);
// A terminated UTF-8 copy of text that is either UTF-8 already or in a Windows code page, such as 1250.
SB_NEVER_NULL char *sb_utf8_from(sb_arena *arena, sb_str text, unsigned code_page);
// A copy in which names that Windows takes for the same file are equal: Latin, Greek and Cyrillic are lower-cased.
SB_NEVER_NULL char *sb_utf8_fold(sb_arena *arena, sb_str text);

// Overwrites with '?' whatever a terminal would act on.
void sb_disarm_controls(char *text);
