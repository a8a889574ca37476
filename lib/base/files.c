#include "base/files.h"

#include "base/encoding.h"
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

const sb_disk sb_os_disk = {.kind = os_kind,
                            .list = os_list,
                            .read = os_read,
                            .modified_s = os_modified_s,
                            .real_path = os_real_path,
                            .survey = os_survey};

sb_files sb_files_on(sb_arena *arena, const sb_disk *disk) {
    return (sb_files){.arena = arena,
                      .disk = disk ? disk : &sb_os_disk,
                      .kinds.arena = arena,
                      .listed.arena = arena,
                      .encoding = SB_DEFAULT_ENCODING};
}

// ---- Listings

typedef struct sb_folder_listing {
    sb_folder_entries entries;
    sb_map by_name; // in any case, to the entry whose name sorts first
} listing;

// The map itself ignores the case of ASCII letters.
static sb_str name_key(sb_files *files, const char *name) {
    sb_str key = sb_str_of(name);
    return sb_str_is_ascii(key) ? key : sb_str_of(sb_name_fold(files->arena, key));
}

// None if the folder cannot be listed.
static const char *unsorted_entries(sb_files *files, const char *folder, sb_folder_entries *entries) {
    const sb_disk *disk = files->disk;
    sb_names names = {0};
    *entries = (sb_folder_entries){0};
    const char *error = disk->survey ? disk->survey(disk, files->arena, folder, entries)
                                     : disk->list(disk, files->arena, folder, &names);
    for (uint32_t i = 0; i < names.count; i++)
        SB_PUSH(files->arena, entries, (sb_folder_entry){.name = names.at[i]});
    entries->count = error ? 0 : entries->count;
    return error;
}

const char *sb_files_list(sb_files *files, const char *folder, sb_folder_entries *entries) {
    const char *error = unsorted_entries(files, folder, entries);
    SB_UNSHARE(files->arena, entries);
    sb_folder_entries_sort(entries);
    return error;
}

static const listing *list_folder(sb_files *files, const char *folder) {
    listing *l = SB_NEW(files->arena, listing, 1);
    l->by_name = (sb_map){.arena = files->arena, .ignore_case = true};
    unsorted_entries(files, folder, &l->entries);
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

// `stored_as` is the encoding of the names on the disk, or NULL for UTF-8. Unzipping often leaves them in a code page.
static const char *find_path(sb_files *files, const char *folder, sb_str name, const char *stored_as,
                             sb_file_kind kind) {
    size_t climbs = 0;
    part_list parts = split(files->arena, sb_str_copy(files->arena, name), &climbs);
    while (climbs--)
        folder = climb(files, folder);
    if (!parts.count)
        return kind == SB_FILE_FOLDER ? folder : NULL;
    for (uint32_t i = 0; folder && i < parts.count; i++) {
        const char *part = stored_as ? sb_name_encode(files->arena, sb_str_of(parts.at[i]), stored_as) : parts.at[i];
        folder = part ? find_part(files, folder, part, i + 1 < parts.count ? SB_FILE_FOLDER : kind) : NULL;
    }
    return folder;
}

// `saved` is the name's bytes as its file has them, or NULL. They are decoded before they are split, since in Shift-JIS
// a backslash can be the second half of a character.
static const char *find_in_region(sb_files *files, const char *folder, sb_str name, const char *saved,
                                  sb_code_pages pages, sb_file_kind kind) {
    const char *decoded = saved ? sb_name_decode_strictly(files->arena, sb_str_of(saved), pages.ansi) : NULL;
    const char *const stored_as[] = {NULL, pages.oem, pages.ansi}, *found = NULL;
    for (size_t i = !decoded; !found && i < SB_COUNT(stored_as); i++)
        found = find_path(files, folder, decoded ? sb_str_of(decoded) : name, stored_as[i], kind);
    return found;
}

// A text file does not say which code page it is in. The right one is that under which its names find their files.
static const char *find(sb_files *files, const char *folder, sb_str name, sb_file_kind kind) {
    enum { LONGEST_NAME = 1024 };
    assert(folder);
    if (name.size > LONGEST_NAME || (name.size && memchr(name.at, 0, name.size)))
        return NULL;
    const char *found = find_path(files, folder, name, NULL, kind);
    if (found || sb_str_is_ascii(name))
        return found;
    const char *saved =
        sb_utf8_is_valid(name) ? sb_name_encode(files->arena, name, files->encoding) : sb_str_copy(files->arena, name);
    for (uint32_t i = 0; !found && i < SB_CODE_PAGES_COUNT; i++) {
        uint32_t region = (files->region + i) % SB_CODE_PAGES_COUNT;
        found = find_in_region(files, folder, name, saved, sb_code_pages_by_region[region], kind);
        files->region = found ? region : files->region;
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

SB_PRINTF(5, 6)
static bool report(sb_diags *diags, sb_severity severity, sb_code code, sb_location where, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_vreport(diags, severity, code, where, format, args);
    va_end(args);
    return false;
}

bool sb_files_read(sb_files *files, sb_arena *arena, const char *path, sb_bytes *bytes, sb_diags *diags,
                   sb_severity severity, sb_location where) {
    const sb_disk *disk = files->disk;
    const char *error = disk->read(disk, arena, path, bytes);
    if (!error) {
        SB_PUSH(files->arena, &files->read, sb_copy(files->arena, path));
        return true;
    }
    const char *remedy = disk->refusal ? disk->refusal(disk, files->arena, path) : NULL;
    if (remedy)
        return report(diags, severity, SB_DIAG_OUTSIDE_ROOTS, where,
                      "'%s' lies outside the add-on, and is not read; %s", path, remedy);
    if (severity != SB_ERROR || where.file)
        return report(diags, severity, SB_DIAG_CANNOT_READ, where, "cannot read '%s': %s", path, error);
    return sb_fail(diags, SB_DIAG_CANNOT_READ, sb_in_file(path), "cannot read this file: %s", error);
}
