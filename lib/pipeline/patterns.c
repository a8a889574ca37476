#include "pipeline/patterns.h"

#include "base/encoding.h"
#include "base/unicode.h"

sb_names sb_patterns_parse(sb_arena *arena, const char *list) {
    sb_names patterns = {0};
    for (sb_str rest = sb_str_trim(sb_str_of(list)), word; rest.size; rest = sb_str_trim(rest)) {
        char end = ' ';
        if (rest.at[0] == '\'' || rest.at[0] == '"') {
            end = rest.at[0];
            rest = sb_str_skip(rest, 1);
        }
        sb_str_cut(&rest, end, &word);
        SB_PUSH(arena, &patterns, sb_path_normal(arena, sb_name_fold(arena, word)));
    }
    return patterns;
}

// Only the last star needs backtracking, here and below, so no pattern takes exponential time.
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
    sb_str folded = patterns->count ? sb_str_of(sb_name_fold(scratch, sb_str_of(path))) : SB_STR("");
    for (uint32_t i = 0; i < patterns->count; i++)
        if (path_matches(sb_str_of(patterns->at[i]), folded))
            return true;
    return false;
}
