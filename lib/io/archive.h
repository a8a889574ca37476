// Archives, through libarchive: zip, 7z, rar and tar are read, and zip is written.
#pragma once

#include "base/outputs.h"

// These count an archive together with those inside it.
#define SB_LIMIT_ARCHIVE_GROWTH 200U           // times its own size, once it has passed SB_ARCHIVE_FREE_BYTES
#define SB_LIMIT_ARCHIVE_PATH_BYTES 134217728U // of the members' paths and their folders'; a short one counts as 128
#define SB_LIMIT_ARCHIVE_DEPTH 8U              // of archives inside each other
#define SB_ARCHIVE_FREE_BYTES 268435456U       // that any archive may unpack to: blank bitmaps pack into nothing

// Whether the name has an archive's extension.
bool sb_is_archive(const char *path);
// "Tram" for "a/Tram.zip" and for "a/Tram.tar.gz".
SB_NEVER_NULL const char *sb_archive_stem(sb_arena *arena, const char *path);

typedef struct sb_archive_options {
    const char *encoding; // of names that are not UTF-8; by default, that in which the archive's own text has them
    bool open_inner;      // an archive inside it becomes a folder of the same name
} sb_archive_options;

// The files in an archive, with normal UTF-8 paths and a NUL after their bytes. A link to another member is a copy of
// it. Other links, and members whose names lead out, are left out with a warning.
// Returns false with the reason in `diags`.
bool sb_archive_read(sb_arena *arena, const char *file, sb_bytes bytes, sb_archive_options options, sb_outputs *members,
                     sb_diags *diags);

// A zip of these files in this order. The same files give the same bytes. Returns false with the reason in `diags`.
bool sb_zip_write(sb_arena *arena, const char *file, const sb_outputs *members, sb_bytes *zip, sb_diags *diags);
