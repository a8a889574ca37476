#include "base/path.h"

#include "base/unicode.h"

const char *sb_path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !sb_is_slash(name[-1]))
        name--;
    return name;
}

const char *sb_path_folder(sb_arena *arena, const char *path) {
    sb_str folder = sb_str_between(path, sb_path_name(path));
    for (size_t root = sb_path_root_size(path); folder.size > root && sb_is_slash(folder.at[folder.size - 1]);)
        folder.size--;
    return sb_str_copy(arena, folder);
}

const char *sb_path_folder_named(sb_arena *arena, const char *folder, const char *name) {
    for (const char *end = folder + strlen(folder), *start; end > folder; end = start - (start > folder)) {
        for (start = end; start > folder && !sb_is_slash(start[-1]);)
            start--;
        if (sb_str_is_nocase(sb_str_between(start, end), name))
            return sb_str_copy(arena, sb_str_between(folder, end));
    }
    return NULL;
}

const char *sb_path_from_folder_named(sb_arena *arena, const char *folder, const char *name) {
    const char *named = sb_path_folder_named(arena, folder, name);
    return named ? folder + strlen(named) - strlen(name) : NULL;
}

sb_str sb_path_stem(const char *path) {
    const char *name = sb_path_name(path), *dot = strrchr(name, '.');
    return dot ? sb_str_between(name, dot) : sb_str_of(name);
}

const char *sb_path_extension(const char *path) {
    const char *end = path + strlen(path);
    for (const char *at = end; at > path && !sb_is_slash(at[-1]); at--)
        if (at[-1] == '.')
            return at;
    return end;
}

bool sb_has_extension(const char *path, const char *extensions) {
    return sb_str_among_nocase(sb_str_of(sb_path_extension(path)), extensions, ' ');
}

size_t sb_path_root_size(const char *path) {
#ifdef _WIN32
    if (sb_is_slash(path[0]) && sb_is_slash(path[1])) {
        size_t server = strcspn(path + 2, "/\\"), share = path[2 + server] ? strcspn(path + 3 + server, "/\\") : 0;
        if (server && share && path[3 + server + share])
            return 4 + server + share;
    }
#endif
    return sb_is_slash(path[0]) ? 1 : sb_is_letter(path[0]) && path[1] == ':' && sb_is_slash(path[2]) ? 3 : 0;
}

bool sb_path_is_absolute(const char *path) {
    return sb_path_root_size(path) != 0;
}

const char *sb_path_join(sb_arena *arena, const char *folder, const char *name) {
    if (!*folder || sb_path_is_absolute(name))
        return sb_copy(arena, name);
    size_t folder_size = strlen(folder), name_size = strlen(name) + 1;
    size_t name_at = folder_size + !sb_is_slash(folder[folder_size - 1]);
    char *path = memcpy(sb_alloc_raw(arena, name_at + name_size, 1), folder, folder_size);
    if (name_at > folder_size)
        path[folder_size] = '/';
    memcpy(path + name_at, name, name_size);
    return path;
}

// Windows opens these in every folder, whatever extension follows.
static bool names_a_device(sb_str name) {
    sb_str stem;
    sb_str_cut(&name, '.', &stem);
    if (stem.size == 4 && sb_is_digit(stem.at[3]))
        return sb_str_starts_nocase(stem, "com") || sb_str_starts_nocase(stem, "lpt");
    return sb_str_is_nocase(stem, "con") || sb_str_is_nocase(stem, "prn") || sb_str_is_nocase(stem, "aux") ||
           sb_str_is_nocase(stem, "nul");
}

char *sb_path_safe_name(sb_arena *arena, sb_str name) {
    enum { LONGEST = 120 };
    name = sb_str_trim(name);
    char *safe = sb_utf8_repair(arena, name.size > LONGEST ? sb_str_skip(name, name.size - LONGEST) : name);
    sb_disarm_controls(safe);
    for (char *c = safe; *c; c++)
        if (strchr("/\\:*?\"<>|", *c) || (*c == '.' && (c == safe || !c[1])))
            *c = '_';
    return !*safe || names_a_device(sb_str_of(safe)) ? sb_sprintf(arena, "_%s", safe) : safe;
}

// ---- Normal paths

const char *sb_path_normal(sb_arena *arena, const char *path) {
    if (sb_is_slash(path[0]) && sb_is_slash(path[1])) // a share's name is a root with or without its last slash
        path = sb_path_join(arena, path, "");
    char *normal = sb_alloc(arena, strlen(path) + 2, 1), *end = normal;
    bool absolute = sb_path_is_absolute(path);
    for (const char *rest = path + sb_path_root_size(path); path < rest; path++)
        *end++ = (char)(sb_is_slash(*path) ? '/' : *path);
    const char *start = end, *fixed = end; // nothing before `fixed` can be undone
    for (size_t size; *path; path += size + (path[size] != '\0')) {
        size = strcspn(path, "/\\");
        bool climbs = size == 2 && path[0] == '.' && path[1] == '.';
        if (!size || (size == 1 && *path == '.'))
            continue;
        if (climbs && (end > fixed || absolute)) {
            while (end > fixed && *--end != '/') {
            }
            continue;
        }
        if (end > start)
            *end++ = '/';
        memcpy(end, path, size);
        end += size;
        fixed = climbs ? end : fixed;
    }
    *end = '\0';
    return normal;
}

const char *sb_path_below(const char *folder, const char *path) {
    size_t size = strlen(folder);
    if (strncmp(folder, path, size) != 0)
        return NULL;
    const char *rest = path + size;
    if (size && folder[size - 1] != '/' && *rest && *rest++ != '/')
        return NULL;
    bool climbs = rest[0] == '.' && rest[1] == '.' && (!rest[2] || rest[2] == '/');
    return climbs || *rest == '/' || (!size && sb_path_is_absolute(path)) ? NULL : rest;
}

const char *sb_path_between(sb_arena *arena, const char *folder, const char *path) {
    const char *up = "", *rest;
    for (; !(rest = sb_path_below(folder, path)); folder = sb_path_folder(arena, folder)) {
        if (!*sb_path_name(folder))
            return path;
        up = sb_path_join(arena, up, "..");
    }
    return *rest ? sb_path_join(arena, up, rest) : up;
}

bool sb_path_stays_inside(const char *path) {
    if (!*path || sb_is_slash(*path) || (sb_is_letter(path[0]) && path[1] == ':'))
        return false;
    for (size_t size; *path; path += size + (path[size] != '\0')) {
        size = strcspn(path, "/\\");
        if (size > 1 && strspn(path, ". ") == size)
            return false;
    }
    return true;
}
