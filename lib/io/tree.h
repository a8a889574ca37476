// The files that a pipeline sees: folders and archives as one tree, confined to its roots, with every answer
// remembered. Paths are from the pipeline's own folder, so that nothing depends on where that is.
#pragma once

#include "base/digests.h"
#include "base/files.h"

// What a file was like when it was looked at. While that holds, its digest is taken on trust.
typedef struct sb_stamp {
    const char *path;
    sb_file_info info;
    sb_digest digest;
    bool opened; // it was read or listed; otherwise only its kind matters
    bool recent; // it could change again within the same tick of the disk's clock, so it is not to be trusted
} sb_stamp;
typedef SB_ARRAY(sb_stamp) sb_stamps;

typedef struct sb_node_table {
    sb_map by_path;
    SB_ARRAY(struct sb_tree_node *) nodes;
} sb_node_table;

// What all the trees of a build share. It does not change once they are in use.
typedef struct sb_workspace {
    sb_arena *arena;
    const char *base; // the pipeline's folder
    bool confined;
    bool has_file;  // its roots come from a pipeline file, and not from a command line
    sb_names roots; // as real paths
    sb_names archives;
    sb_node_table members; // of those
    sb_stamps known;       // from the last build
    sb_map known_by_path;
} sb_workspace;

// One for each thread.
typedef struct sb_tree {
    sb_disk disk;
    sb_arena *arena;
    const sb_workspace *workspace;
    sb_node_table seen;
} sb_tree;

sb_workspace sb_workspace_at(sb_arena *arena, const char *base, bool confined);
void sb_workspace_trust(sb_workspace *workspace, sb_stamps known);
// Lets the tree's workspace read a file, a folder, an archive or a folder in one. `root` is normal. Returns false with
// the reason at `where`.
bool sb_workspace_add_root(sb_workspace *workspace, sb_tree *tree, const char *root, sb_location where,
                           sb_diags *diags);
// The path as the system and the user know it.
SB_NEVER_NULL const char *sb_workspace_path(sb_arena *arena, const sb_workspace *workspace, const char *path);

// The reason that a tree's disk gives for what it refuses.
#define SB_OUTSIDE_ROOTS "it lies outside the pipeline's roots"

// Its disk tells the kind and spelling of any path, so that a refusal can name what it refused, but reads and lists
// only inside the roots.
SB_NEVER_NULL sb_tree *sb_tree_new(sb_arena *arena, const sb_workspace *workspace);
// The root that would have to be added for `path` to be read, or NULL if there is no need.
const char *sb_tree_missing_root(sb_tree *tree, const char *path);

// Adds every file below `folder` to `paths`, relative to it and sorted. Hidden names and the normal paths in `avoid`
// are passed over; links to folders outside the roots are too, with a warning.
void sb_tree_walk(sb_tree *tree, const char *folder, const sb_names *avoid, sb_names *paths, sb_diags *diags);

// The digest of a file's content, or zeros if it cannot be read. This ignores the roots.
sb_digest sb_tree_digest(sb_tree *tree, const char *path);
// Says what a file holds that has just been written, and what the system then said of it.
void sb_tree_vouch(sb_tree *tree, const char *path, sb_file_info info, sb_digest digest);

// Everything on the disk that the tree's answers rest on.
sb_stamps sb_tree_stamps(const sb_tree *tree);
// Whether the disk still agrees with every stamp.
bool sb_stamps_hold(sb_arena *scratch, const char *base, const sb_stamps *stamps);

// Whether a link lies on the way from a folder to a file below it, so that writing there would write somewhere else.
bool sb_leads_through_link(sb_arena *scratch, const char *folder, const char *name);
