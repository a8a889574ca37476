// What reading and writing archives share of libarchive.
#pragma once

#include "base/arena.h"

#include <archive.h>
#include <archive_entry.h>

// Hands one of the library's readers or writers to the arena. Until that dies, the library takes names for UTF-8.
SB_NEVER_NULL struct archive *sb_libarchive_own(sb_arena *arena, struct archive *archive);
// Why its last call failed.
SB_NEVER_NULL const char *sb_libarchive_reason(struct archive *archive);
