#include "io/tree.h"

#include "base/os/building.h"
#include "base/path.h"
#include "base/unicode.h"
#include "io/archive.h"

typedef struct sb_tree_node {
    sb_stamp stamp;
    bool is_member, has_digest, is_listed;
    const char *real; // once it has been asked for; empty if there is none
    sb_bytes bytes;   // of a member
    sb_names names;   // of a folder, once listed
    sb_map by_folded_name;
} node;

static const char outside[] = SB_OUTSIDE_ROOTS;

// ---- Nodes

static node *find_node(const sb_node_table *table, const char *path) {
    uint32_t index = sb_map_get(&table->by_path, sb_str_of(path));
    return index == SB_NONE ? NULL : table->nodes.at[index];
}

static node *add_node(sb_node_table *table, const char *path) {
    sb_arena *arena = table->by_path.arena;
    node *n = SB_NEW(arena, node, 1);
    n->stamp.path = sb_copy(arena, path);
    n->by_folded_name.arena = arena;
    sb_map_put(&table->by_path, sb_str_of(path), SB_PUSH(arena, &table->nodes, n));
    return n;
}

static void index_names(node *folder) {
    sb_map *map = &folder->by_folded_name;
    for (uint32_t i = folder->names.count; i--;)
        sb_map_put(map, sb_str_of(sb_utf8_fold(map->arena, sb_str_of(folder->names.at[i]))), i);
    folder->is_listed = true;
}

// A disk whose times have no fractions may keep them to two seconds; the others tick at least fifty times a second.
static bool is_recent(sb_file_info info) {
    const int64_t second = 1000000000, tick = info.changed_ns % second ? second / 50 : 2 * second;
    return info.changed_ns >= sb_os_time_ns() - tick;
}

static node *on_disk(sb_tree *tree, const char *path) {
    node *n = find_node(&tree->seen, path);
    if (!n) {
        n = add_node(&tree->seen, path);
        n->stamp.info = sb_os_stat(sb_workspace_path(tree->arena, tree->workspace, path));
        n->stamp.recent = is_recent(n->stamp.info);
    }
    return n;
}

// Members are complete from the start, so threads can share them. What an archive lacks is missing on the disk too.
static node *look_up(sb_tree *tree, const char *path) {
    node *member = find_node(&tree->workspace->members, path);
    return member ? member : on_disk(tree, path);
}

static const char *list_node(sb_tree *tree, node *folder) {
    if (folder->is_listed)
        return NULL;
    const char *path = sb_workspace_path(tree->arena, tree->workspace, folder->stamp.path);
    const char *error = sb_os_list(tree->arena, path, &folder->names);
    folder->stamp.opened = true;
    if (!error)
        index_names(folder);
    return error;
}

// ---- Confinement

// Asking the system costs a call for each part of the path, so only links are left to it, and all paths where a
// name has many spellings.
static const char *real_path(sb_tree *tree, node *n) {
    if (n->real)
        return n->real;
    const char *path = sb_workspace_path(tree->arena, tree->workspace, n->stamp.path),
               *name = sb_path_name(n->stamp.path);
    if (!SB_OS_IGNORES_CASE && name[strspn(name, ".")] && !strchr(n->stamp.path, '\\') && !sb_os_is_link(path)) {
        const char *folder = real_path(tree, on_disk(tree, sb_path_folder(tree->arena, n->stamp.path)));
        return n->real = *folder ? sb_path_join(tree->arena, folder, name) : "";
    }
    const char *real = sb_os_real_path(tree->arena, path);
    return n->real = real ? real : "";
}

static bool is_refused(sb_tree *tree, node *n) {
    if (!tree->workspace->confined || n->is_member || n->stamp.info.kind == SB_FILE_MISSING)
        return false;
    for (uint32_t i = 0; i < tree->workspace->roots.count; i++)
        if (sb_path_below(tree->workspace->roots.at[i], real_path(tree, n)))
            return false;
    return true;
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

static sb_file_kind tree_kind(const sb_disk *disk, const char *path) {
    return look_up((sb_tree *)disk, path)->stamp.info.kind;
}

static const char *tree_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    (void)arena;
    sb_tree *tree = (sb_tree *)disk;
    node *n = look_up(tree, folder);
    const char *error = is_refused(tree, n) ? outside : list_node(tree, n);
    *names = error ? (sb_names){0} : (sb_names){.at = n->names.at, .count = n->names.count};
    return error;
}

static const char *tree_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    sb_tree *tree = (sb_tree *)disk;
    node *n = look_up(tree, path);
    if (n->stamp.info.kind == SB_FILE_MISSING)
        return "no such file or folder";
    if (!n->is_member)
        return is_refused(tree, n) ? outside
                                   : sb_os_read(arena, sb_workspace_path(arena, tree->workspace, path), bytes);
    *bytes = sb_bytes_of(sb_str_copy(arena, sb_str_of_bytes(n->bytes)), n->bytes.count);
    return n->is_listed ? "it is a folder" : NULL;
}

static const char *tree_match(const sb_disk *disk, const char *folder, const char *name) {
    sb_tree *tree = (sb_tree *)disk;
    node *n = look_up(tree, folder);
    if (n->stamp.info.kind != SB_FILE_FOLDER || list_node(tree, n))
        return NULL;
    uint32_t found = sb_map_get(&n->by_folded_name, sb_str_of(sb_utf8_fold(tree->arena, sb_str_of(name))));
    return found == SB_NONE ? NULL : n->names.at[found];
}

sb_tree *sb_tree_new(sb_arena *arena, const sb_workspace *workspace) {
    sb_tree *tree = SB_NEW(arena, sb_tree, 1);
    *tree =
        (sb_tree){{tree_kind, tree_list, tree_read, .match = tree_match}, arena, workspace, {.by_path.arena = arena}};
    return tree;
}

// ---- Sites

sb_workspace sb_workspace_at(sb_arena *arena, const char *base, bool confined) {
    return (sb_workspace){arena, base, confined, .members.by_path.arena = arena, .known_by_path.arena = arena};
}

void sb_workspace_trust(sb_workspace *workspace, sb_stamps known) {
    workspace->known = known;
    for (uint32_t i = 0; i < known.count; i++)
        if (known.at[i].opened && !known.at[i].recent)
            sb_map_put(&workspace->known_by_path, sb_str_of(known.at[i].path), i);
}

const char *sb_workspace_path(sb_arena *arena, const sb_workspace *workspace, const char *path) {
    return !*workspace->base ? path : *path ? sb_path_join(arena, workspace->base, path) : workspace->base;
}

static node *add_member(sb_workspace *workspace, const char *path, sb_file_kind kind) {
    node *n = add_node(&workspace->members, path);
    n->is_member = n->has_digest = true;
    n->stamp.info.kind = kind;
    return n;
}

// Returns false if a file and a folder, or two files, have one name.
static bool mount_member(sb_workspace *workspace, node *folder, const sb_output *member) {
    sb_str part;
    for (sb_str rest = sb_str_of(member->path); rest.size;) {
        bool is_folder = sb_str_cut(&rest, '/', &part);
        const char *name = sb_str_copy(workspace->arena, part);
        const char *path = sb_sprintf(workspace->arena, "%s/%s", folder->stamp.path, name);
        node *n = find_node(&workspace->members, path);
        if (n && (!is_folder || n->stamp.info.kind != SB_FILE_FOLDER))
            return false;
        if (!n)
            SB_PUSH(workspace->arena, &folder->names, name);
        folder = n ? n : add_member(workspace, path, is_folder ? SB_FILE_FOLDER : SB_FILE_PLAIN);
    }
    folder->bytes = member->bytes;
    folder->stamp.digest = sb_digest_of(member->bytes.at, member->bytes.count);
    return true;
}

static bool mount(sb_workspace *workspace, sb_tree *tree, const char *path, sb_diags *diags) {
    enum { LONGEST_PATH = 1024 };
    sb_arena *scratch = sb_arena_child(workspace->arena);
    const char *file = sb_workspace_path(workspace->arena, workspace, path);
    sb_files files = sb_files_on(scratch, NULL);
    sb_bytes bytes;
    sb_outputs members;
    sb_tree_digest(tree, path);
    if (!sb_files_read(&files, scratch, file, &bytes, diags, SB_ERROR, SB_NOWHERE) ||
        !sb_archive_read(workspace->arena, file, bytes, &members, diags))
        return false;
    sb_arena_free(scratch);

    uint32_t first = workspace->members.nodes.count;
    node *top = add_member(workspace, path, SB_FILE_FOLDER);
    SB_EACH (const sb_output, member, members)
        if (strlen(member->path) > LONGEST_PATH || !mount_member(workspace, top, member))
            sb_warn(diags, SB_DIAG_BAD_PATH, sb_in_file(file),
                    "the member '%.200s' is left out: its name is taken, or too long", member->path);
    for (uint32_t i = first; i < workspace->members.nodes.count; i++) {
        node *n = workspace->members.nodes.at[i];
        sb_names_sort(&n->names);
        if (n->stamp.info.kind == SB_FILE_FOLDER)
            index_names(n);
    }
    SB_PUSH(workspace->arena, &workspace->archives, path);
    return true;
}

bool sb_workspace_add_root(sb_workspace *workspace, sb_tree *tree, const char *root, sb_location where,
                           sb_diags *diags) {
    const char *existing = root;
    while (*sb_path_name(existing) && tree_kind(&tree->disk, existing) == SB_FILE_MISSING)
        existing = sb_path_folder(workspace->arena, existing);
    if (sb_is_archive(existing) && tree_kind(&tree->disk, existing) == SB_FILE_PLAIN &&
        !mount(workspace, tree, existing, diags))
        return false;
    node *n = look_up(tree, root);
    if (n->stamp.info.kind == SB_FILE_MISSING)
        return sb_fail(diags, SB_DIAG_MISSING_FILE, where, "there is no file, folder or archive '%s'",
                       sb_workspace_path(workspace->arena, workspace, root));
    if (!n->is_member && *real_path(tree, n))
        SB_PUSH(workspace->arena, &workspace->roots, n->real);
    return true;
}

// ---- Walking

typedef struct walker {
    sb_tree *tree;
    const char *root;
    sb_map passed; // the real paths of folders, so that no link leads into one again
    sb_names *paths, links;
    sb_diags *diags;
} walker;

static bool first_visit(walker *w, node *n) {
    uint32_t *slot = n->is_member ? NULL : sb_map_slot(&w->passed, sb_str_of(real_path(w->tree, n)));
    return !slot || (*slot == SB_NONE && (*slot = 1));
}

static void walk(walker *w, const char *below) {
    sb_tree *tree = w->tree;
    const char *folder = *below ? sb_path_join(tree->arena, w->root, below) : w->root;
    sb_names names;
    if (!first_visit(w, look_up(tree, folder)))
        return;
    const char *error = tree_list(&tree->disk, tree->arena, folder, &names);
    sb_location where = sb_in_file(sb_workspace_path(tree->arena, tree->workspace, folder));
    if (error == outside)
        sb_warn(w->diags, SB_DIAG_OUTSIDE_ROOTS, where, "this link is not followed; that needs the search root '%s'",
                sb_tree_missing_root(tree, folder));
    else if (error)
        sb_fail(w->diags, SB_DIAG_CANNOT_READ, where, "cannot list this folder: %s", error);
    for (uint32_t i = 0; i < names.count; i++) {
        if (names.at[i][0] == '.' || strcmp(names.at[i], "__MACOSX") == 0)
            continue;
        const char *name = sb_path_join(tree->arena, below, names.at[i]);
        const char *path = sb_path_join(tree->arena, folder, names.at[i]);
        const node *n = find_node(&tree->seen, path);
        // An archive that the walk merely comes upon is a file, even if another source has opened it.
        n = n ? n : look_up(tree, path);
        if (n->stamp.info.kind == SB_FILE_PLAIN)
            SB_PUSH(tree->arena, w->paths, name);
        else if (n->stamp.info.kind == SB_FILE_FOLDER &&
                 sb_os_is_link(sb_workspace_path(tree->arena, tree->workspace, path)))
            SB_PUSH(tree->arena, &w->links, name);
        else if (n->stamp.info.kind == SB_FILE_FOLDER)
            walk(w, name);
    }
}

// Links come last, so that a folder with two names goes by its own.
void sb_tree_walk(sb_tree *tree, const char *folder, const sb_names *avoid, sb_names *paths, sb_diags *diags) {
    sb_names found = {0};
    walker w = {tree, folder, {.arena = tree->arena}, &found, .diags = diags};
    sb_map avoided = {.arena = tree->arena};
    for (uint32_t i = 0; avoid && i < avoid->count; i++) {
        const char *real = sb_os_real_path(tree->arena, sb_workspace_path(tree->arena, tree->workspace, avoid->at[i]));
        if (real)
            sb_map_put(&w.passed, sb_str_of(real), 1);
        sb_map_put(&avoided, sb_str_of(avoid->at[i]), 1);
    }
    walk(&w, "");
    for (uint32_t i = 0; i < w.links.count; i++)
        walk(&w, w.links.at[i]);
    sb_names_sort(&found);
    for (uint32_t i = 0; i < found.count; i++)
        if (sb_map_get(&avoided, sb_str_of(sb_path_join(tree->arena, folder, found.at[i]))) == SB_NONE)
            SB_PUSH(tree->arena, paths, found.at[i]);
}

// ---- Stamps

static bool is_same_file(sb_file_info a, sb_file_info b) {
    return a.kind == b.kind && a.size == b.size && a.inode == b.inode && a.modified_ns == b.modified_ns &&
           a.changed_ns == b.changed_ns;
}

sb_digest sb_tree_digest(sb_tree *tree, const char *path) {
    node *n = look_up(tree, path);
    if (n->has_digest || n->stamp.info.kind != SB_FILE_PLAIN)
        return n->stamp.digest;
    n->has_digest = n->stamp.opened = true;
    uint32_t known = sb_map_get(&tree->workspace->known_by_path, sb_str_of(path));
    if (known != SB_NONE && is_same_file(tree->workspace->known.at[known].info, n->stamp.info)) {
        n->stamp.recent = false;
        return n->stamp.digest = tree->workspace->known.at[known].digest;
    }
    sb_arena *scratch = sb_arena_child(tree->arena);
    sb_bytes bytes;
    if (sb_os_read(scratch, sb_workspace_path(scratch, tree->workspace, path), &bytes))
        n->stamp.recent = true;
    else
        n->stamp.digest = sb_digest_of(bytes.at, bytes.count);
    sb_arena_free(scratch);
    return n->stamp.digest;
}

void sb_tree_vouch(sb_tree *tree, const char *path, sb_file_info info, sb_digest digest) {
    node *n = find_node(&tree->seen, path);
    n = n ? n : add_node(&tree->seen, path);
    n->stamp = (sb_stamp){n->stamp.path, info, digest, .opened = true};
    n->has_digest = true;
}

sb_stamps sb_tree_stamps(const sb_tree *tree) {
    sb_stamps stamps = {0};
    for (uint32_t i = 0; i < tree->seen.nodes.count; i++)
        SB_PUSH(tree->arena, &stamps, tree->seen.nodes.at[i]->stamp);
    return stamps;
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
        hold = stamp->opened ? is_same_file(now, stamp->info) : now.kind == stamp->info.kind;
    }
    sb_arena_free(path.arena);
    return hold;
}
