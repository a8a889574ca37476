#include "io/archive_names.h"

#include "base/encoding.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"

// A sample is enough, and bounds the search.
enum { MOST_NAMES = 64, MOST_TEXT_BYTES = 1 << 20 };

// The lines of the members' text that could hold such a name, with ASCII in lower case.
static const char *foreign_lines(sb_arena *arena, const sb_outputs *members) {
    sb_writer out = {.arena = arena};
    SB_EACH (const sb_output, member, *members) {
        sb_str text = sb_text_decode(arena, member->bytes, NULL);
        if (sb_text_is_binary(text))
            continue;
        for (sb_lines lines = sb_lines_of(NULL, text); out.bytes.count < MOST_TEXT_BYTES && sb_lines_next(&lines);)
            if (!sb_str_is_ascii(lines.line))
                sb_print(&out, "%.*s\n", (int)SB_MIN(lines.line.size, MOST_TEXT_BYTES), lines.line.at);
    }
    return sb_str_lower(arena, sb_str_of_bytes(out.bytes));
}

static bool mentions(sb_arena *arena, const char *text, const char *name) {
    return name && strstr(text, sb_str_lower(arena, sb_str_of(name)));
}

// The stem of the last part of the path that is not ASCII.
static sb_str foreign_stem(sb_arena *arena, const char *path) {
    while (*path && sb_str_is_ascii(sb_str_of(sb_path_name(path))))
        path = sb_path_folder(arena, path);
    return sb_path_stem(path);
}

typedef struct fit {
    int mentions;      // how many of the paths the text has; -1 if they cannot be in these pages
    size_t characters; // in those paths
} fit;

static size_t count_characters(sb_str text) {
    size_t count = 0;
    for (; text.size; count++)
        sb_utf8_take(&text);
    return count;
}

static fit fit_of(sb_arena *arena, const sb_names *paths, const char *text, sb_code_pages pages) {
    fit result = {0};
    for (uint32_t i = 0; i < paths->count; i++) {
        const char *path = sb_name_decode_strictly(arena, sb_str_of(paths->at[i]), pages.oem);
        if (!path)
            return (fit){.mentions = -1};
        if (i % (paths->count / MOST_NAMES + 1))
            continue;
        sb_str stem = foreign_stem(arena, path);
        if (mentions(arena, text, sb_str_copy(arena, stem)) ||
            mentions(arena, text, sb_name_encode(arena, stem, pages.ansi))) {
            result.mentions++;
            result.characters += count_characters(sb_str_of(path));
        }
    }
    return result;
}

const char *sb_archive_name_encoding(sb_arena *scratch, const char *file, const sb_outputs *members, sb_diags *diags) {
    sb_names paths = {0};
    SB_EACH (const sb_output, member, *members)
        if (!sb_utf8_is_valid(sb_str_of(member->path)))
            SB_PUSH(scratch, &paths, member->path);
    if (!paths.count)
        return "UTF-8";
    const char *text = foreign_lines(scratch, members);
    const sb_code_pages *best = sb_code_pages_by_region;
    fit most = {.mentions = -1};
    int rivals = 0;
    for (const sb_code_pages *pages = best; pages < sb_code_pages_by_region + SB_CODE_PAGES_COUNT; pages++) {
        fit found = fit_of(scratch, &paths, text, *pages);
        rivals = found.mentions > most.mentions ? 0 : rivals + (found.mentions == most.mentions);
        // Asian text and names have the same bytes, so they match in any page. A wrong one splits characters in two.
        if (found.mentions > most.mentions || (found.mentions == most.mentions && found.characters < most.characters)) {
            best = pages;
            most = found;
        }
    }
    if (rivals)
        sb_note(diags, SB_DIAG_ENCODING, sb_in_file(file),
                "names such as '%s' are not UTF-8, and are read as %s; if they look wrong, give --encoding",
                sb_name_decode(scratch, sb_str_of(paths.at[0]), best->oem), best->oem);
    return best->oem;
}
