// Archives, through libarchive: zip, 7z and tar are read, and zip is written.
#pragma once

#include "base/outputs.h"

// Of the members' paths, with those of the folders above each: a tree keeps them all. A short one counts as 128.
#define SB_LIMIT_ARCHIVE_PATH_BYTES 134217728U

// Whether the name has an archive's extension.
bool sb_is_archive(const char *path);

// The files in an archive, with normal UTF-8 paths and a NUL after their bytes. Links, and members whose names lead
// out of it, are left out with a warning. Returns false with the reason in `diags`.
bool sb_archive_read(sb_arena *arena, const char *file, sb_bytes bytes, sb_outputs *members, sb_diags *diags);

// A zip of these files in this order. The same files give the same bytes. Returns false with the reason in `diags`.
bool sb_zip_write(sb_arena *arena, const char *file, const sb_outputs *members, sb_bytes *zip, sb_diags *diags);
