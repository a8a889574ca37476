// A zip does not say which code page its names are in. The right one is that under which the add-on's own references
// find its files.
#pragma once

#include "base/outputs.h"

// The encoding of those paths of `members` that are not UTF-8. If no reference settles it, a note says so.
SB_NEVER_NULL const char *sb_archive_name_encoding(sb_arena *scratch, const char *file, const sb_outputs *members,
                                                   sb_diags *diags);
