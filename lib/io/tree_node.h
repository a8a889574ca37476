// What a workspace and its trees know of one path. Only workspace.c and tree.c include this.
#pragma once

#include "io/workspace.h"

typedef struct sb_tree_node {
    sb_stamp stamp;
    bool is_member, has_digest, is_listed;
    const char *real;          // once it has been asked for; empty if there is none
    sb_bytes bytes;            // of a member
    sb_folder_entries entries; // of a folder, once listed: sorted, with their names apart in `names`
    sb_names names;
    sb_map by_folded_name;
} sb_tree_node;

// NULL if there is none.
sb_tree_node *sb_tree_node_find(const sb_tree_nodes *nodes, const char *path);
SB_NEVER_NULL sb_tree_node *sb_tree_node_add(sb_tree_nodes *nodes, const char *path);
// Sorts and indexes a folder's `entries`.
void sb_tree_node_index(sb_tree_node *folder);

bool sb_file_is_unchanged(sb_file_info before, sb_file_info now);
