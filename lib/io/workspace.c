#include "io/workspace.h"

#include "base/encoding.h"
#include "base/path.h"
#include "io/archive.h"
#include "io/tree_node.h"

sb_workspace sb_workspace_at(sb_arena *arena, const char *base) {
    return (sb_workspace){.arena = arena,
                          .base = base,
                          .roots.arena = arena,
                          .members.by_path.arena = arena,
                          .known_by_path.arena = arena};
}

const char *sb_workspace_path(sb_arena *arena, const sb_workspace *workspace, const char *path) {
    return !*workspace->base ? path : *path ? sb_path_join(arena, workspace->base, path) : workspace->base;
}

// ---- Roots

// So that the top of a disk is spelt as any other folder is.
static sb_str without_last_slash(const char *path) {
    sb_str text = sb_str_of(path);
    return sb_str_first(text, text.size - sb_str_ends_nocase(text, "/"));
}

void sb_workspace_allow(sb_workspace *workspace, const char *real_path) {
    if (*real_path)
        sb_map_put(&workspace->roots, without_last_slash(real_path), 1);
}

bool sb_workspace_allows(const sb_workspace *workspace, const char *real_path) {
    sb_str path = without_last_slash(real_path);
    for (size_t size = 0; *real_path && size <= path.size; size++)
        if ((size == path.size || path.at[size] == '/') &&
            sb_map_get(&workspace->roots, sb_str_first(path, size)) != SB_NONE)
            return true;
    return false;
}

// ---- Nodes

sb_tree_node *sb_tree_node_find(const sb_tree_nodes *nodes, const char *path) {
    uint32_t index = sb_map_get(&nodes->by_path, sb_str_of(path));
    return index == SB_NONE ? NULL : nodes->nodes.at[index];
}

sb_tree_node *sb_tree_node_add(sb_tree_nodes *nodes, const char *path) {
    sb_arena *arena = nodes->by_path.arena;
    sb_tree_node *node = SB_NEW(arena, sb_tree_node, 1);
    node->stamp.path = sb_copy(arena, path);
    node->by_folded_name.arena = arena;
    sb_map_put(&nodes->by_path, sb_str_of(path), SB_PUSH(arena, &nodes->nodes, node));
    return node;
}

// Of names that differ only in case, the one that sorts first is found.
void sb_tree_node_index(sb_tree_node *folder) {
    sb_map *map = &folder->by_folded_name;
    sb_folder_entries_sort(&folder->entries);
    SB_EACH (const sb_folder_entry, entry, folder->entries) {
        uint32_t index = SB_PUSH(map->arena, &folder->names, entry->name);
        uint32_t *slot = sb_map_slot(map, sb_str_of(sb_name_fold(map->arena, sb_str_of(entry->name))));
        *slot = SB_MIN(*slot, index);
    }
    folder->is_listed = true;
}

// ---- Archives

static sb_tree_node *add_member(sb_workspace *workspace, const char *path, sb_file_kind kind) {
    sb_tree_node *node = sb_tree_node_add(&workspace->members, path);
    node->is_member = node->has_digest = true;
    node->stamp.info.kind = kind;
    return node;
}

// Adds a file and the folders above it. Returns false if a file and a folder, or two files, have one name.
static bool add_file(sb_workspace *workspace, sb_tree_node *top, const sb_output *member) {
    sb_tree_node *node = top;
    for (sb_str rest = sb_str_of(member->path), part; rest.size;) {
        sb_file_kind kind = sb_str_cut(&rest, '/', &part) ? SB_FILE_FOLDER : SB_FILE_PLAIN;
        const char *name = sb_str_copy(workspace->arena, part);
        const char *path = sb_path_join(workspace->arena, node->stamp.path, name);
        sb_tree_node *known = sb_tree_node_find(&workspace->members, path);
        if (known && (kind != SB_FILE_FOLDER || known->stamp.info.kind != SB_FILE_FOLDER))
            return false;
        if (!known)
            SB_PUSH(workspace->arena, &node->entries, (sb_folder_entry){.name = name, .kind = kind});
        node = known ? known : add_member(workspace, path, kind);
    }
    node->bytes = member->bytes;
    node->stamp.digest = sb_digest_of_bytes(member->bytes);
    return true;
}

void sb_workspace_mount_files(sb_workspace *workspace, const char *path, const sb_outputs *members, sb_diags *diags) {
    enum { LONGEST_PATH = 1024 };
    const char *file = sb_workspace_path(workspace->arena, workspace, path);
    uint32_t first = workspace->members.nodes.count;
    sb_tree_node *top = add_member(workspace, path, SB_FILE_FOLDER);
    SB_EACH (const sb_output, member, *members)
        if (strlen(member->path) > LONGEST_PATH || !add_file(workspace, top, member))
            sb_warn(diags, SB_DIAG_BAD_PATH, sb_in_file(file),
                    "the member '%.200s' is left out: its name is taken, or too long", member->path);
    for (uint32_t i = first; i < workspace->members.nodes.count; i++)
        if (workspace->members.nodes.at[i]->stamp.info.kind == SB_FILE_FOLDER)
            sb_tree_node_index(workspace->members.nodes.at[i]);
    SB_PUSH(workspace->arena, &workspace->archives, top->stamp.path);
}

bool sb_workspace_mount(sb_workspace *workspace, const char *path, sb_bytes archive, sb_diags *diags) {
    const char *file = sb_workspace_path(workspace->arena, workspace, path);
    sb_archive_options options = {.encoding = workspace->encoding, .open_inner = true};
    sb_outputs members;
    if (!sb_archive_read(workspace->arena, file, archive, options, &members, diags))
        return false;
    sb_workspace_mount_files(workspace, path, &members, diags);
    return true;
}

// ---- Stamps

bool sb_file_is_unchanged(sb_file_info before, sb_file_info now) {
    return before.kind == now.kind && before.size == now.size && before.inode == now.inode &&
           before.modified_ns == now.modified_ns && before.changed_ns == now.changed_ns;
}

void sb_workspace_trust(sb_workspace *workspace, sb_stamps known) {
    workspace->known = known;
    for (uint32_t i = 0; i < known.count; i++)
        if (known.at[i].opened && !known.at[i].recent)
            sb_map_put(&workspace->known_by_path, sb_str_of(known.at[i].path), i);
}

bool sb_stamps_hold(sb_arena *scratch, const char *base, const sb_stamps *stamps) {
    sb_writer path = {.arena = sb_arena_child(scratch)};
    bool hold = true;
    for (uint32_t i = 0; hold && i < stamps->count; i++) {
        const sb_stamp *stamp = &stamps->at[i];
        path.bytes.count = 0;
        if (*base && !sb_path_is_absolute(stamp->path)) {
            sb_put_text(&path, base);
            sb_put_u8(&path, '/');
        }
        sb_put_text(&path, stamp->path);
        sb_file_info now = sb_os_stat(sb_writer_text(&path));
        hold = stamp->opened ? sb_file_is_unchanged(stamp->info, now) : now.kind == stamp->info.kind;
    }
    sb_arena_free(path.arena);
    return hold;
}
