#include "io/tree.h"

#include "base/encoding.h"
#include "base/os/building.h"
#include "base/path.h"
#include "io/archive.h"
#include "io/tree_node.h"

typedef sb_tree_node node;

// ---- Nodes

static const char *system_path(const sb_tree *tree, const char *path) {
    return sb_workspace_path(tree->arena, tree->workspace, path);
}

// A disk whose times have no fractions may keep them to two seconds; the others tick at least fifty times a second.
static bool is_recent(sb_file_info info) {
    const int64_t second = 1000000000, tick = info.changed_ns % second ? second / 50 : 2 * second;
    return info.changed_ns >= sb_os_time_ns() - tick;
}

static node *on_disk(sb_tree *tree, const char *path) {
    node *n = sb_tree_node_find(&tree->seen, path);
    if (!n) {
        n = sb_tree_node_add(&tree->seen, path);
        n->stamp.info = sb_os_stat(system_path(tree, path));
        n->stamp.recent = is_recent(n->stamp.info);
    }
    return n;
}

// Members are complete from the start, so threads can share them. What an archive lacks is missing on the disk too.
static node *look_up(sb_tree *tree, const char *path) {
    node *member = sb_tree_node_find(&tree->workspace->members, path);
    return member ? member : on_disk(tree, path);
}

static const char *list_node(sb_tree *tree, node *folder) {
    if (folder->is_listed)
        return NULL;
    const char *error = sb_os_survey(tree->arena, system_path(tree, folder->stamp.path), &folder->entries);
    folder->stamp.opened = true;
    if (!error)
        sb_tree_node_index(folder);
    return error;
}

// ---- Confinement

// Asking the system for a real path costs a call for each of its parts. So it is asked only about links, and on
// systems where a name has many spellings.
static const char *real_path(sb_tree *tree, node *n) {
    if (n->real)
        return n->real;
    const char *path = system_path(tree, n->stamp.path), *name = sb_path_name(n->stamp.path);
    if (!SB_OS_IGNORES_CASE && name[strspn(name, ".")] && !strchr(n->stamp.path, '\\') && !sb_os_is_link(path)) {
        const char *folder = real_path(tree, on_disk(tree, sb_path_folder(tree->arena, n->stamp.path)));
        return n->real = *folder ? sb_path_join(tree->arena, folder, name) : "";
    }
    const char *real = sb_os_real_path(tree->arena, path);
    return n->real = real ? real : "";
}

static bool is_refused(sb_tree *tree, node *n) {
    return !n->is_member && n->stamp.info.kind != SB_FILE_MISSING &&
           !sb_workspace_allows(tree->workspace, real_path(tree, n));
}

const char *sb_tree_missing_root(sb_tree *tree, const char *path) {
    node *n = look_up(tree, path);
    if (!is_refused(tree, n))
        return NULL;
    const char *real = real_path(tree, n);
    const char *folder = n->stamp.info.kind == SB_FILE_FOLDER ? real : sb_path_folder(tree->arena, real);
    if (!sb_path_is_absolute(path))
        folder = sb_path_between(tree->arena, real_path(tree, on_disk(tree, "")), folder);
    return *folder ? folder : ".";
}

bool sb_leads_through_link(sb_arena *scratch, const char *folder, const char *name) {
    while (*(name = sb_path_folder(scratch, name)))
        if (sb_os_is_link(sb_path_join(scratch, folder, name)))
            return true;
    return false;
}

// ---- The disk

static const char outside[] = "it lies outside the add-on";

static sb_file_kind tree_kind(const sb_disk *disk, const char *path) {
    return look_up((sb_tree *)disk, path)->stamp.info.kind;
}

static const char *tree_survey(const sb_disk *disk, sb_arena *arena, const char *folder, sb_folder_entries *entries) {
    (void)arena;
    sb_tree *tree = (sb_tree *)disk;
    node *n = look_up(tree, folder);
    const char *error = is_refused(tree, n) ? outside : list_node(tree, n);
    *entries = error ? (sb_folder_entries){0} : (sb_folder_entries){.at = n->entries.at, .count = n->entries.count};
    return error;
}

static const char *tree_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    const char *error = tree_survey(disk, arena, folder, &(sb_folder_entries){0});
    const node *n = look_up((sb_tree *)disk, folder);
    *names = error ? (sb_names){0} : (sb_names){.at = n->names.at, .count = n->names.count};
    return error;
}

static const char *tree_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    sb_tree *tree = (sb_tree *)disk;
    node *n = look_up(tree, path);
    if (n->stamp.info.kind == SB_FILE_MISSING)
        return "no such file or folder";
    if (!n->is_member)
        return is_refused(tree, n) ? outside : sb_os_read(arena, system_path(tree, path), bytes);
    *bytes = sb_bytes_of(sb_str_copy(arena, sb_str_of_bytes(n->bytes)), n->bytes.count);
    return n->is_listed ? "it is a folder" : NULL;
}

static const char *tree_match(const sb_disk *disk, const char *folder, const char *name) {
    sb_tree *tree = (sb_tree *)disk;
    node *n = look_up(tree, folder);
    if (n->stamp.info.kind != SB_FILE_FOLDER || list_node(tree, n))
        return NULL;
    uint32_t found = sb_map_get(&n->by_folded_name, sb_str_of(sb_name_fold(tree->arena, sb_str_of(name))));
    return found == SB_NONE ? NULL : n->names.at[found];
}

static double tree_modified_s(const sb_disk *disk, const char *path) {
    return (double)look_up((sb_tree *)disk, path)->stamp.info.modified_ns / 1e9;
}

static const char *tree_real_path(const sb_disk *disk, sb_arena *arena, const char *path) {
    (void)arena;
    node *n = look_up((sb_tree *)disk, path);
    return n->is_member || n->stamp.info.kind == SB_FILE_MISSING ? NULL : real_path((sb_tree *)disk, n);
}

// A build's messages are kept and published, so they name the folder from the pipeline's own.
static const char *tree_refusal(const sb_disk *disk, sb_arena *arena, const char *path) {
    sb_tree *tree = (sb_tree *)disk;
    const char *root = sb_tree_missing_root(tree, path);
    if (!root)
        return NULL;
    return sb_sprintf(arena, SB_HOW_TO_ALLOW " '%s'%s", root,
                      *tree->workspace->base ? " (from the pipeline's folder)" : "");
}

sb_tree *sb_tree_new(sb_arena *arena, const sb_workspace *workspace) {
    static const sb_disk disk = {.kind = tree_kind,
                                 .list = tree_list,
                                 .read = tree_read,
                                 .modified_s = tree_modified_s,
                                 .match = tree_match,
                                 .real_path = tree_real_path,
                                 .survey = tree_survey,
                                 .refusal = tree_refusal};
    sb_tree *tree = SB_NEW(arena, sb_tree, 1);
    *tree = (sb_tree){.disk = disk, .arena = arena, .workspace = workspace, .seen.by_path.arena = arena};
    return tree;
}

// ---- Archives

const char *sb_tree_archive_of(sb_tree *tree, const char *path) {
    while (*sb_path_name(path) && on_disk(tree, path)->stamp.info.kind == SB_FILE_MISSING)
        path = sb_path_folder(tree->arena, path);
    return sb_is_archive(path) && on_disk(tree, path)->stamp.info.kind == SB_FILE_PLAIN ? path : NULL;
}

bool sb_tree_open_archive(sb_tree *tree, sb_workspace *workspace, const char *path, sb_diags *diags) {
    assert(workspace == tree->workspace);
    const char *archive = sb_tree_archive_of(tree, path);
    if (!archive || look_up(tree, archive)->is_member)
        return true;
    sb_arena *scratch = sb_arena_child(tree->arena);
    sb_files files = sb_files_on(scratch, &tree->disk);
    sb_bytes bytes;
    bool opened = sb_files_read(&files, scratch, archive, &bytes, diags, SB_ERROR, SB_NOWHERE);
    if (opened) {
        node *n = on_disk(tree, archive);
        n->has_digest = n->stamp.opened = true;
        n->stamp.digest = sb_digest_of_bytes(bytes);
        opened = sb_workspace_mount(workspace, archive, bytes, diags);
    }
    sb_arena_free(scratch);
    return opened;
}

// ---- Stamps

sb_digest sb_tree_digest(sb_tree *tree, const char *path) {
    node *n = look_up(tree, path);
    if (n->has_digest || n->stamp.info.kind != SB_FILE_PLAIN)
        return n->stamp.digest;
    n->has_digest = n->stamp.opened = true;
    uint32_t known = sb_map_get(&tree->workspace->known_by_path, sb_str_of(path));
    if (known != SB_NONE && sb_file_is_unchanged(tree->workspace->known.at[known].info, n->stamp.info)) {
        n->stamp.recent = false;
        return n->stamp.digest = tree->workspace->known.at[known].digest;
    }
    sb_arena *scratch = sb_arena_child(tree->arena);
    sb_bytes bytes;
    if (sb_os_read(scratch, sb_workspace_path(scratch, tree->workspace, path), &bytes))
        n->stamp.recent = true;
    else
        n->stamp.digest = sb_digest_of_bytes(bytes);
    sb_arena_free(scratch);
    return n->stamp.digest;
}

void sb_tree_cache_digest(sb_tree *tree, const char *path, sb_file_info info, sb_digest digest) {
    node *n = sb_tree_node_find(&tree->seen, path);
    n = n ? n : sb_tree_node_add(&tree->seen, path);
    n->stamp = (sb_stamp){.path = n->stamp.path, .info = info, .digest = digest, .opened = true};
    n->has_digest = true;
}

sb_stamps sb_tree_stamps(const sb_tree *tree) {
    sb_stamps stamps = {0};
    for (uint32_t i = 0; i < tree->seen.nodes.count; i++)
        SB_PUSH(tree->arena, &stamps, tree->seen.nodes.at[i]->stamp);
    return stamps;
}
