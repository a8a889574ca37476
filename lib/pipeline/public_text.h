// Paths and messages as they may be published. A report is passed on, and must not tell where the builder's files lie.
#pragma once

#include "pipeline/pipeline.h"

// The pipeline's sources, search roots and output folders that lie outside its own folder, longest first.
typedef struct sb_private_folders {
    sb_arena *arena;
    sb_names paths;
} sb_private_folders;

sb_private_folders sb_private_folders_of(sb_arena *arena, const sb_pipeline *pipeline);

// A path below a private folder is given from there. Of any other absolute path only the last part is kept.
SB_NEVER_NULL const char *sb_public_path(const sb_private_folders *folders, const char *path);
// The same for the diagnostic's file, and for the paths in its message.
sb_diag sb_public_diag(const sb_private_folders *folders, const sb_diag *diag);
