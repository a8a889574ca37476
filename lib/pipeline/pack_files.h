// The source files that go into a pack: those that its assets use, those that it names, and their documents.
#pragma once

#include "pipeline/plan.h"

typedef struct sb_pack_file {
    const char *path;
    const char *name; // from its source's root
    bool is_needed;   // an asset uses it
} sb_pack_file;
typedef SB_ARRAY(sb_pack_file) sb_pack_files;

// The target's jobs have all succeeded. Warns of files that a zip of sources will lack; `diags` may be NULL.
sb_pack_files sb_pack_choose_files(sb_arena *arena, const sb_plan *plan, const sb_target *target, sb_diags *diags);
