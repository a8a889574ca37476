// Bytes become text here, by iconv, and everything after sees UTF-8. Folding a name is utf8proc's.
//
// An encoding is any name that iconv knows. A name that Windows takes for one of its code pages, such as Shift_JIS or
// 1250, means that page, as it does in the simulators.
#pragma once

#include "base/bytes.h"

// Of text that is not UTF-8, unless the user or the format names another.
#define SB_DEFAULT_ENCODING "CP1252"

// What Windows uses in one part of the world: `ansi` in text files, and `oem` for the names in a zip.
typedef struct sb_code_pages {
    const char *ansi, *oem;
} sb_code_pages;
enum { SB_CODE_PAGES_COUNT = 7 };
extern const sb_code_pages sb_code_pages_by_region[SB_CODE_PAGES_COUNT];

bool sb_encoding_is_known(const char *encoding);
// The page in which a system that saves text in `encoding` names the members of a zip.
SB_NEVER_NULL const char *sb_encoding_of_zip_names(const char *encoding);

// A file's text, without its byte order mark. `encoding` is for a file that has no mark and is not UTF-8; with NULL
// such a file stays as it is. A byte that the encoding leaves undefined becomes the character of that number.
sb_str sb_text_decode(sb_arena *arena, sb_bytes bytes, const char *encoding);
bool sb_text_has_mark(sb_bytes bytes);
// Decodes a name inside a binary file, as a terminated copy.
SB_NEVER_NULL char *sb_name_decode(sb_arena *arena, sb_str name, const char *encoding);
// The bytes that were decoded so, or NULL if the encoding lacks a character.
const char *sb_name_encode(sb_arena *arena, sb_str name, const char *encoding);
// Bytes as UTF-8, or NULL if they are not valid in the encoding.
const char *sb_name_decode_strictly(sb_arena *arena, sb_str bytes, const char *encoding);

// A copy in which names that differ only in letter case, or in how their accents are composed, are equal.
SB_NEVER_NULL char *sb_name_fold(sb_arena *arena, sb_str name);
