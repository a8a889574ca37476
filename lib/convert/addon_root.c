#include "convert/addon_root.h"

#include "base/os/process.h"
#include "formats/format.h"
#include "formats/spelling.h"

// Every path here is a real one.
typedef struct finder {
    sb_arena *arena;
    sb_files files;
    const char *home;  // or NULL
    sb_names personal; // the home folder and the temporary ones
} finder;

static void add_personal(finder *f, const char *path) {
    const char *real = path ? sb_os_real_path(f->arena, path) : NULL;
    if (real)
        SB_PUSH(f->arena, &f->personal, real);
}

static finder finder_new(sb_arena *arena) {
    static const char *const variables[] = {"TMPDIR", "TEMP", "TMP"}, *const folders[] = {"/tmp", "/var/tmp"};
    finder f = {.arena = arena, .files = sb_files_on(arena, NULL)};
    const char *profile = sb_os_variable(arena, "USERPROFILE");
    add_personal(&f, profile ? profile : sb_os_variable(arena, "HOME"));
    f.home = f.personal.count ? f.personal.at[0] : NULL;
    for (size_t i = 0; i < SB_COUNT(variables); i++)
        add_personal(&f, sb_os_variable(arena, variables[i]));
    for (size_t i = 0; i < SB_COUNT(folders); i++)
        add_personal(&f, folders[i]);
    return f;
}

// ---- Folders that hold the user's other files

// Free desktops name these folders in the user's language, and list them in a file.
static bool is_listed_by_desktop(const finder *f, const char *name) {
    sb_bytes list;
    return !sb_os_read(f->arena, sb_path_join(f->arena, f->home, ".config/user-dirs.dirs"), &list) &&
           strstr((const char *)list.at, sb_sprintf(f->arena, "/%s\"", name));
}

// One such as Downloads, or OneDrive/Documents.
static bool is_standard_folder(const finder *f, const char *folder) {
    static const char standard[] = "Desktop|Documents|Downloads|Dropbox|Movies|Music|OneDrive|Pictures|Public|Videos";
    const char *above = sb_path_folder(f->arena, folder), *name = sb_path_name(folder);
    if (!f->home || !sb_path_below(f->home, above) || (strcmp(above, f->home) != 0 && !is_standard_folder(f, above)))
        return false;
    return sb_str_among_nocase(sb_str_of(name), standard, '|') || is_listed_by_desktop(f, name);
}

static bool is_top_of_drive(const finder *f, const char *folder) {
    return !*sb_path_name(folder) || sb_os_stat(folder).device != sb_os_stat(sb_path_folder(f->arena, folder)).device;
}

static bool is_personal(const finder *f, const char *folder) {
    for (uint32_t i = 0; i < f->personal.count; i++)
        if (sb_path_below(folder, f->personal.at[i]))
            return true;
    return is_standard_folder(f, folder);
}

static bool is_too_wide(const finder *f, const char *folder) {
    return is_personal(f, folder) || is_top_of_drive(f, folder);
}

bool sb_is_personal_folder(sb_arena *scratch, const char *real_path) {
    finder f = finder_new(scratch);
    return is_personal(&f, real_path);
}

// ---- Folders that are an add-on's

// `names` are joined by '+'.
static bool holds_all(finder *f, const char *folder, sb_str names) {
    for (sb_str name; names.size;) {
        sb_str_cut(&names, '+', &name);
        if (!sb_files_find_folder(&f->files, folder, name) && !sb_files_find(&f->files, folder, name))
            return false;
    }
    return true;
}

static bool is_root_for(finder *f, const sb_format *format, const char *folder) {
    if (format->root_names && sb_str_among_nocase(sb_str_of(sb_path_name(folder)), format->root_names, ' '))
        return true;
    for (sb_str rest = sb_str_of(format->root_contents ? format->root_contents : ""), names; rest.size;) {
        sb_str_cut(&rest, ' ', &names);
        if (holds_all(f, folder, names))
            return true;
    }
    return false;
}

// The nearest at or above `folder`, or NULL.
static const char *marked_root(finder *f, const char *folder) {
    for (; !is_too_wide(f, folder); folder = sb_path_folder(f->arena, folder))
        for (const sb_format *const *format = sb_formats; *format; format++)
            if (is_root_for(f, *format, folder))
                return folder;
    return NULL;
}

// ---- The roots

static bool is_named_after(const char *name, sb_str stem) {
    sb_str rest = sb_str_skip(sb_str_of(name), stem.size);
    return rest.size && strchr("._-", *rest.at) && sb_str_equal_nocase(sb_str_between(name, rest.at), stem);
}

// Whether a folder has a name that an exporter, such as ours, would give to the side files of `file`.
static bool is_side_folder(sb_arena *arena, const char *name, const char *file) {
    return sb_str_is_nocase(sb_str_of(name), "textures") || is_named_after(name, sb_path_stem(file)) ||
           is_named_after(name, sb_str_of(sb_plain_name(arena, sb_path_stem(file))));
}

// A model that lies loose in a folder such as Downloads has its textures beside it, but no claim on other folders.
static void add_neighbours(const finder *f, const char *folder, const char *file, sb_names *roots) {
    sb_folder_entries entries;
    sb_os_survey(f->arena, folder, &entries);
    SB_EACH (const sb_folder_entry, entry, entries)
        if (entry->name[0] != '.' && (entry->kind == SB_FILE_PLAIN || is_side_folder(f->arena, entry->name, file)))
            SB_PUSH(f->arena, roots, sb_path_join(f->arena, folder, entry->name));
}

sb_names sb_addon_roots(sb_arena *arena, const char *path) {
    sb_names roots = {0};
    const char *real = sb_os_real_path(arena, path);
    if (!real)
        return roots;
    SB_PUSH(arena, &roots, real);
    bool is_folder = sb_os_stat(real).kind == SB_FILE_FOLDER;
    const char *own = is_folder ? real : sb_os_real_path(arena, sb_path_folder(arena, path));
    finder f = finder_new(arena);
    if (!own || is_too_wide(&f, own)) {
        if (own && !is_folder)
            add_neighbours(&f, own, path, &roots);
        return roots;
    }
    const char *above = sb_path_folder(arena, own), *marked = marked_root(&f, own);
    SB_PUSH(arena, &roots, is_too_wide(&f, above) ? own : above);
    if (marked)
        SB_PUSH(arena, &roots, marked);
    return roots;
}

// ---- Siblings

// Looks below the folder `kind` of an installation for `name`, which may itself begin with that folder.
static const char *find_installed(finder *f, const char *installation, sb_str kind, const char *name) {
    const char *folder = sb_files_find_folder(&f->files, installation, kind);
    const char *found = folder ? sb_files_find_folder(&f->files, folder, sb_str_of(name)) : NULL;
    if (folder && !found)
        found = sb_files_find_folder(&f->files, installation, sb_str_of(name));
    return found && sb_path_below(folder, found) ? found : NULL;
}

const char *sb_addon_sibling(sb_arena *arena, const char *path, const char *name) {
    finder f = finder_new(arena);
    const char *real = sb_os_real_path(arena, path), *marked = real ? marked_root(&f, real) : NULL, *found = NULL;
    for (const sb_format *const *format = sb_formats; marked && *format; format++) {
        sb_str kind, rest = sb_str_of((*format)->root_names ? (*format)->root_names : "");
        while (!found && rest.size) {
            sb_str_cut(&rest, ' ', &kind);
            found = find_installed(&f, sb_path_folder(arena, marked), kind, name);
        }
    }
    return found;
}
