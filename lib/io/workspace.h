// A workspace says what one command may read: some roots on the disk, and the archives that are open as folders.
// Its paths start from `base`, so that a build does not depend on where its pipeline lies. tree.h reads through it.
#pragma once

#include "base/digests.h"
#include "base/files.h"
#include "base/outputs.h"

// A file's state when it was examined. While that is unchanged, its cached digest is trusted.
typedef struct sb_stamp {
    const char *path;
    sb_file_info info;
    sb_digest digest;
    bool opened; // it was hashed or listed; otherwise only its kind matters
    bool recent; // it could change again within the same tick of the disk's clock, so it is not to be trusted
} sb_stamp;
typedef SB_ARRAY(sb_stamp) sb_stamps;

typedef struct sb_tree_nodes {
    sb_map by_path;
    SB_ARRAY(struct sb_tree_node *) nodes;
} sb_tree_nodes;

// Threads may share it once it has stopped changing.
typedef struct sb_workspace {
    sb_arena *arena;
    const char *base;
    const char *encoding; // optional: of the names in archives
    bool reproducible;    // readers are not told the files' times or real paths, since no output may depend on those
    sb_map roots;         // as real paths
    sb_names archives;
    sb_tree_nodes members; // of those
    sb_stamps known;       // from the last build
    sb_map known_by_path;
} sb_workspace;

// One in which nothing may be read yet.
sb_workspace sb_workspace_at(sb_arena *arena, const char *base);
// The path as the system and the user know it.
SB_NEVER_NULL const char *sb_workspace_path(sb_arena *arena, const sb_workspace *workspace, const char *path);

// Lets a file be read, or all that lies below a folder once links are followed. `real_path` has no links in it.
void sb_workspace_allow(sb_workspace *workspace, const char *real_path);
bool sb_workspace_allows(const sb_workspace *workspace, const char *real_path);

// Makes a folder of files in memory, whose paths are normal. It borrows their bytes.
void sb_workspace_mount_files(sb_workspace *workspace, const char *path, const sb_outputs *members, sb_diags *diags);
// Makes a folder of an archive's bytes. Returns false with the reason in `diags`.
bool sb_workspace_mount(sb_workspace *workspace, const char *path, sb_bytes archive, sb_diags *diags);

// Spares hashing those files again whose stamps still hold.
void sb_workspace_trust(sb_workspace *workspace, sb_stamps known);
// Whether the disk still agrees with every stamp.
bool sb_stamps_hold(sb_arena *scratch, const char *base, const sb_stamps *stamps);
