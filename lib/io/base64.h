// Base64, for `data:` URIs and for machines' data in `extras`.
#pragma once

#include "base/bytes.h"

SB_NEVER_NULL const char *sb_base64_encode(sb_arena *arena, sb_bytes bytes);
// Returns false if the text has anything but the alphabet and padding at its end.
bool sb_base64_decode(sb_arena *arena, sb_str text, sb_bytes *bytes);
