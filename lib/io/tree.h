// A tree is a workspace as an sb_disk: its folders and archives as one, with every answer remembered. It tells the
// kind and spelling of any path, so that a refusal can name what it refused, but reads and lists only inside the roots.
#pragma once

#include "io/workspace.h"

#define SB_HOW_TO_ALLOW "to allow it, add --search" // begins the advice that ends a refusal

// Each thread has its own.
typedef struct sb_tree {
    sb_disk disk;
    sb_arena *arena;
    const sb_workspace *workspace;
    sb_tree_nodes seen;
} sb_tree;

SB_NEVER_NULL sb_tree *sb_tree_new(sb_arena *arena, const sb_workspace *workspace);

// The root that would have to be added for `path` to be read, or NULL if there is no need.
const char *sb_tree_missing_root(sb_tree *tree, const char *path);
// The archive on the disk that a normal path is or lies in, whether or not it is open; or NULL.
const char *sb_tree_archive_of(sb_tree *tree, const char *path);
// Opens that archive, if there is one, as a folder of the tree's workspace. Returns false with the reason in `diags`.
bool sb_tree_open_archive(sb_tree *tree, sb_workspace *workspace, const char *path, sb_diags *diags);

// The digest of a file's content, or zeros if it cannot be read. This ignores the roots.
sb_digest sb_tree_digest(sb_tree *tree, const char *path);
// Caches the digest of a file that has just been written, with what the system then said of it.
void sb_tree_cache_digest(sb_tree *tree, const char *path, sb_file_info info, sb_digest digest);
// The stamps of all files and folders that the tree's results depend on.
sb_stamps sb_tree_stamps(const sb_tree *tree);

// Whether a link lies on the way from a folder to a file below it, so that writing there would write somewhere else.
bool sb_leads_through_link(sb_arena *scratch, const char *folder, const char *name);
