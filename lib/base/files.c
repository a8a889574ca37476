#include "base/files.h"

#include "base/path.h"
#include "base/unicode.h"

static sb_file_kind os_kind(const sb_disk *disk, const char *path) {
    (void)disk;
    return sb_os_stat(path).kind;
}

static const char *os_list(const sb_disk *disk, sb_arena *arena, const char *folder, sb_names *names) {
    (void)disk;
    return sb_os_list(arena, folder, names);
}

static const char *os_read(const sb_disk *disk, sb_arena *arena, const char *path, sb_bytes *bytes) {
    (void)disk;
    return sb_os_read(arena, path, bytes);
}

static double os_modified_s(const sb_disk *disk, const char *path) {
    (void)disk;
    return (double)sb_os_stat(path).modified_ns / 1e9;
}

static const char *os_real_path(const sb_disk *disk, sb_arena *arena, const char *path) {
    (void)disk;
    return sb_os_real_path(arena, path);
}

static const char *os_survey(const sb_disk *disk, sb_arena *arena, const char *folder, sb_folder_entries *entries) {
    (void)disk;
    return sb_os_survey(arena, folder, entries);
}

const sb_disk sb_os_disk = {os_kind, os_list, os_read, os_modified_s, .real_path = os_real_path, .survey = os_survey};

sb_files sb_files_on(sb_arena *arena, const sb_disk *disk) {
    return (sb_files){.arena = arena, .disk = disk ? disk : &sb_os_disk, .kinds.arena = arena, .listed.arena = arena};
}

// ---- Listings

typedef struct sb_folder_listing {
    sb_folder_entries entries;
    sb_map by_name; // in any case, to the entry whose name sorts first
} listing;

// The map itself ignores the case of ASCII letters.
static sb_str name_key(sb_files *files, const char *name) {
    sb_str key = sb_str_of(name);
    return sb_str_is_ascii(key) ? key : sb_str_of(sb_utf8_fold(files->arena, key));
}

// None if the folder cannot be listed.
static sb_folder_entries entries_of(sb_files *files, const char *folder) {
    const sb_disk *disk = files->disk;
    sb_folder_entries entries = {0};
    if (disk->survey)
        return disk->survey(disk, files->arena, folder, &entries) ? (sb_folder_entries){0} : entries;
    sb_names names;
    if (disk->list(disk, files->arena, folder, &names))
        return entries;
    for (uint32_t i = 0; i < names.count; i++)
        SB_PUSH(files->arena, &entries, (sb_folder_entry){names.at[i], SB_FILE_MISSING});
    return entries;
}

static const listing *list_folder(sb_files *files, const char *folder) {
    listing *l = SB_NEW(files->arena, listing, 1);
    *l = (listing){entries_of(files, folder), {.arena = files->arena, .ignore_case = true}};
    for (uint32_t i = 0; i < l->entries.count; i++) {
        sb_folder_entry *entry = &l->entries.at[i];
        uint32_t *slot = sb_map_slot(&l->by_name, name_key(files, entry->name));
        if (*slot == SB_NONE) {
            *slot = i;
            continue;
        }
        // Names that differ only in case leave their kind open, so that the disk is asked for the exact one first.
        sb_folder_entry *twin = &l->entries.at[*slot];
        *twin = (sb_folder_entry){strcmp(entry->name, twin->name) < 0 ? entry->name : twin->name, SB_FILE_MISSING};
    }
    sb_map_put(&files->listed, sb_str_of(folder), SB_PUSH(files->arena, &files->listings, l));
    return l;
}

// NULL until the folder has been listed.
static const listing *known_listing(const sb_files *files, const char *folder) {
    uint32_t index = sb_map_get(&files->listed, sb_str_of(folder));
    return index == SB_NONE ? NULL : files->listings.at[index];
}

// Has no name if there is none.
static sb_folder_entry entry_in(sb_files *files, const listing *l, const char *name) {
    uint32_t index = sb_map_get(&l->by_name, name_key(files, name));
    return index < l->entries.count ? l->entries.at[index] : (sb_folder_entry){0};
}

// ---- Lookup

static sb_file_kind kind_once(sb_files *files, const char *path) {
    uint32_t kind = sb_map_get(&files->kinds, sb_str_of(path));
    if (kind == SB_NONE)
        sb_map_put(&files->kinds, sb_str_of(path), kind = files->disk->kind(files->disk, path));
    return (sb_file_kind)kind;
}

// The path has the folder's own spelling even where any would do, so that every system gives the same result.
// A folder is listed only when a name is not there as it is written; from then on the listing mostly has the answer.
static const char *find_part(sb_files *files, const char *folder, const char *part, sb_file_kind kind) {
    const listing *l = known_listing(files, folder);
    sb_folder_entry entry = l ? entry_in(files, l, part) : (sb_folder_entry){0};
    if (entry.kind == SB_FILE_MISSING) {
        const char *as_written = sb_path_join(files->arena, folder, part);
        bool exists = kind_once(files, as_written) == kind;
        if (exists && !SB_OS_IGNORES_CASE)
            return as_written;
        if (files->disk->match)
            entry.name = files->disk->match(files->disk, folder, part);
        else if (!l)
            entry = entry_in(files, list_folder(files, folder), part);
        if (!entry.name)
            return exists ? as_written : NULL;
    }
    const char *path = sb_path_join(files->arena, folder, entry.name);
    return (entry.kind == SB_FILE_MISSING ? kind_once(files, path) : entry.kind) == kind ? path : NULL;
}

// By the text alone, as Windows does, so that one file has one path.
static const char *climb(sb_files *files, const char *folder) {
    const char *name = sb_path_name(folder);
    if (strcmp(name, ".") == 0 || (!*name && folder[sb_path_root_size(folder)]))
        return climb(files, sb_path_folder(files->arena, folder));
    if (!*folder || strcmp(name, "..") == 0)
        return sb_path_join(files->arena, folder, "..");
    return sb_path_folder(files->arena, folder);
}

static size_t dot_count(const char *part) {
    size_t dots = strspn(part, ".");
    return part[dots] ? 0 : dots;
}

typedef SB_ARRAY(char *) part_list;

// Splits `name` in place. A part that a later ".." undoes need not exist, so it goes here; `climbs` counts the rest.
static part_list split(sb_arena *arena, char *name, size_t *climbs) {
    part_list parts = {0};
    for (char *part = name, *next; *part; part = next) {
        size_t size = strcspn(part, "/\\");
        next = part + size + (part[size] != '\0');
        part[size] = '\0';
        size_t dots = dot_count(part);
        if (*part && !dots)
            SB_PUSH(arena, &parts, part);
        for (; dots > 1; dots--) {
            *climbs += !parts.count;
            parts.count -= parts.count != 0;
        }
    }
    return parts;
}

static const char *find_decoded(sb_files *files, const char *folder, sb_str name, sb_file_kind kind) {
    size_t climbs = 0;
    part_list parts = split(files->arena, sb_str_copy(files->arena, name), &climbs);
    while (climbs--)
        folder = climb(files, folder);
    if (!parts.count)
        return kind == SB_FILE_FOLDER ? folder : NULL;
    for (uint32_t i = 0; folder && i < parts.count; i++)
        folder = find_part(files, folder, parts.at[i], i + 1 < parts.count ? SB_FILE_FOLDER : kind);
    return folder;
}

// Rather than guess a name's code page, take the first under which the file exists. Decoding comes before splitting:
// in Shift-JIS a backslash can be the second half of a character.
static const char *find(sb_files *files, const char *folder, sb_str name, sb_file_kind kind) {
    static const unsigned code_pages[] = {932, 1252, 1250, 936, 950, 949, 1251};
    enum { LONGEST_NAME = 1024 };
    assert(folder);
    if (name.size > LONGEST_NAME || (name.size && memchr(name.at, 0, name.size)))
        return NULL;
    const char *found = find_decoded(files, folder, name, kind);
    for (size_t i = 0; !found && !sb_str_is_ascii(name) && i < SB_COUNT(code_pages); i++) {
        const char *decoded = sb_os_decode(files->arena, name, code_pages[i]);
        found = decoded ? find_decoded(files, folder, sb_str_of(decoded), kind) : NULL;
    }
    return found;
}

const char *sb_files_find(sb_files *files, const char *folder, sb_str name) {
    return find(files, folder, name, SB_FILE_PLAIN);
}

const char *sb_files_find_folder(sb_files *files, const char *folder, sb_str name) {
    return find(files, folder, name, SB_FILE_FOLDER);
}

// ---- Reading

bool sb_files_read(sb_files *files, sb_arena *arena, const char *path, sb_bytes *bytes, sb_diags *diags,
                   sb_severity severity, sb_location where) {
    const char *error = files->disk->read(files->disk, arena, path, bytes);
    if (!error)
        SB_PUSH(files->arena, &files->read, sb_copy(files->arena, path));
    else if (severity != SB_ERROR)
        sb_warn(diags, SB_DIAG_CANNOT_READ, where, "cannot read '%s': %s", path, error);
    else if (where.file)
        sb_fail(diags, SB_DIAG_CANNOT_READ, where, "cannot read '%s': %s", path, error);
    else
        sb_fail(diags, SB_DIAG_CANNOT_READ, sb_in_file(path), "cannot read this file: %s", error);
    return !error;
}

typedef struct walker {
    sb_files *files;
    const char *root;
    sb_map entered; // real paths: two links to a folder above would otherwise double the walk at every level
    sb_names *paths, links;
} walker;

static const char *real_path(const walker *w, const char *path) {
    const sb_disk *disk = w->files->disk;
    const char *real = disk->real_path ? disk->real_path(disk, w->files->arena, path) : NULL;
    return real ? real : path;
}

static void walk(walker *w, const char *below, unsigned depth) {
    sb_files *files = w->files;
    sb_names names;
    const char *folder = *below ? sb_path_join(files->arena, w->root, below) : w->root, *real = real_path(w, folder);
    if (sb_map_get(&w->entered, sb_str_of(real)) != SB_NONE || depth > SB_LIMIT_INCLUDE_DEPTH ||
        files->disk->list(files->disk, files->arena, folder, &names))
        return;
    sb_map_put(&w->entered, sb_str_of(real), 1);
    for (uint32_t i = 0; i < names.count; i++) {
        if (names.at[i][0] == '.')
            continue;
        const char *path = sb_path_join(files->arena, below, names.at[i]);
        const char *whole = sb_path_join(files->arena, w->root, path);
        sb_file_kind kind = files->disk->kind(files->disk, whole);
        if (kind == SB_FILE_PLAIN)
            SB_PUSH(files->arena, w->paths, path);
        else if (kind == SB_FILE_FOLDER &&
                 strcmp(real_path(w, whole), sb_path_join(files->arena, real, names.at[i])) != 0)
            SB_PUSH(files->arena, &w->links, path);
        else if (kind == SB_FILE_FOLDER)
            walk(w, path, depth + 1);
    }
}

// Links come last, so that a folder with two names goes by its own.
void sb_files_walk(sb_files *files, const char *folder, sb_names *paths) {
    walker w = {files, folder, {.arena = files->arena}, paths};
    walk(&w, "", 0);
    for (uint32_t i = 0; i < w.links.count; i++)
        walk(&w, w.links.at[i], 1);
}
