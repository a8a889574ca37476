#include "pipeline/paths.h"

#include "base/unicode.h"

// ---- Patterns

sb_names sb_patterns_parse(sb_arena *arena, const char *list) {
    sb_names patterns = {0};
    for (sb_str rest = sb_str_trim(sb_str_of(list)), word; rest.size; rest = sb_str_trim(rest)) {
        char end = ' ';
        if (rest.at[0] == '\'' || rest.at[0] == '"') {
            end = rest.at[0];
            rest = sb_str_skip(rest, 1);
        }
        sb_str_cut(&rest, end, &word);
        SB_PUSH(arena, &patterns, sb_path_normal(arena, sb_utf8_fold(arena, word)));
    }
    return patterns;
}

// Only the last star need ever be tried again, here and below, so no pattern takes exponential time.
static bool part_matches(sb_str pattern, sb_str name) {
    sb_str after_star = {0}, retry = {0};
    while (name.size) {
        sb_str next_pattern = pattern, next_name = name;
        if (pattern.size && pattern.at[0] == '*') {
            after_star = pattern = sb_str_skip(pattern, 1);
            retry = name;
            continue;
        }
        uint32_t wanted = pattern.size ? sb_utf8_take(&next_pattern) : 0, found = sb_utf8_take(&next_name);
        if (wanted == found || wanted == '?') {
            pattern = next_pattern;
            name = next_name;
        } else if (after_star.at) {
            sb_utf8_take(&retry);
            pattern = after_star;
            name = retry;
        } else {
            return false;
        }
    }
    while (pattern.size && pattern.at[0] == '*')
        pattern = sb_str_skip(pattern, 1);
    return !pattern.size;
}

static bool path_matches(sb_str pattern, sb_str path) {
    sb_str after_stars = {0}, retry = {0}, wanted, part;
    while (pattern.size) {
        sb_str_cut(&pattern, '/', &wanted);
        if (sb_str_is_nocase(wanted, "**")) {
            after_stars = pattern;
            retry = path;
            continue;
        }
        if (!path.size)
            return false;
        sb_str_cut(&path, '/', &part);
        if (part_matches(wanted, part))
            continue;
        if (!after_stars.size)
            return false;
        sb_str_cut(&retry, '/', &part);
        pattern = after_stars;
        path = retry;
    }
    return true;
}

bool sb_patterns_match(sb_arena *scratch, const sb_names *patterns, const char *path) {
    sb_str folded = patterns->count ? sb_str_of(sb_utf8_fold(scratch, sb_str_of(path))) : SB_STR("");
    for (uint32_t i = 0; i < patterns->count; i++)
        if (path_matches(sb_str_of(patterns->at[i]), folded))
            return true;
    return false;
}

// ---- Paths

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
