#include "formats/format.h"

#include "base/encoding.h"
#include "base/path.h"

const sb_format *sb_format_named(const char *name) {
    const sb_format *const *format = sb_formats;
    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    return *format;
}

const sb_format *sb_format_to_read(sb_importer *importer, const char *path) {
    for (const sb_format *const *format = sb_formats; *format; format++)
        if ((*format)->read && (*format)->claims && (*format)->claims(importer, path))
            return *format;
    for (const sb_format *const *format = sb_formats; *format; format++)
        if ((*format)->read && !(*format)->claims && sb_has_extension(path, (*format)->extensions))
            return *format;
    return NULL;
}

// Where the file's extension stands in its format's list of twins, or NULL.
static const char *place_among_twins(sb_importer *importer, const char *path) {
    sb_str extension = sb_str_of(sb_path_extension(path)), word;
    for (const sb_format *const *format = sb_formats; *format; format++) {
        for (sb_str rest = sb_str_of((*format)->twins ? (*format)->twins : ""); rest.size;) {
            sb_str_cut(&rest, ' ', &word);
            if (sb_str_is_nocase(word, extension.at) && sb_format_to_read(importer, path) == *format)
                return word.at;
        }
    }
    return NULL;
}

sb_names sb_without_twins(sb_importer *importer, sb_arena *arena, const char *folder, const sb_names *names) {
    sb_arena *scratch = sb_arena_child(arena);
    const char **places = SB_NEW(scratch, const char *, names->count);
    sb_map chosen = {.arena = scratch, .ignore_case = true};
    for (uint32_t i = 0; i < names->count; i++) {
        if (!(places[i] = place_among_twins(importer, sb_path_join(scratch, folder, names->at[i]))))
            continue;
        uint32_t *best = sb_map_slot(&chosen, sb_str_between(names->at[i], sb_path_extension(names->at[i])));
        *best = *best == SB_NONE || places[i] < places[*best] ? i : *best;
    }
    sb_names kept = {0};
    for (uint32_t i = 0; i < names->count; i++)
        if (!places[i] || sb_map_get(&chosen, sb_str_between(names->at[i], sb_path_extension(names->at[i]))) == i)
            SB_PUSH(arena, &kept, names->at[i]);
    sb_arena_free(scratch);
    return kept;
}

const sb_format *sb_format_to_write(const char *path) {
    for (const sb_format *const *format = sb_formats; *format; format++)
        if ((*format)->claims_output && (*format)->claims_output(path))
            return *format;
    for (const sb_format *const *format = sb_formats; *format; format++)
        if ((*format)->write && !(*format)->claims_output && sb_has_extension(path, (*format)->extensions))
            return *format;
    return NULL;
}

// ---- Options

static const sb_format_option *find_option(const char *name, sb_suggestion *likely) {
    for (const sb_format *const *format = sb_formats; *format; format++) {
        for (const sb_format_option *option = (*format)->options; option && option->name; option++) {
            sb_suggest(likely, sb_str_of(name), option->name);
            if (sb_str_is_nocase(sb_str_of(name), option->name))
                return option;
        }
    }
    return NULL;
}

static bool check_option(const sb_option *given, sb_diags *diags) {
    sb_suggestion likely = {0};
    const sb_format_option *option = find_option(given->name, &likely);
    if (option)
        return !strchr(option->values, '|') || sb_str_among_nocase(sb_str_of(given->value), option->values, '|') ||
               sb_fail(diags, SB_DIAG_UNKNOWN_OPTION, SB_NOWHERE, "the option '%s' takes %s, not '%s'", option->name,
                       option->values, given->value);
    if (likely.word)
        return sb_fail(diags, SB_DIAG_UNKNOWN_OPTION, SB_NOWHERE, "no format has the option '%s'; did you mean '%s'?",
                       given->name, likely.word);
    return sb_fail(diags, SB_DIAG_UNKNOWN_OPTION, SB_NOWHERE, "no format has the option '%s'", given->name);
}

sb_names sb_option_paths(sb_arena *arena, const sb_options *options) {
    sb_names paths = {0};
    for (size_t i = 0; i < options->option_count; i++) {
        const sb_option *given = &options->options[i];
        const sb_format_option *option = find_option(given->name, &(sb_suggestion){0});
        sb_str values = sb_str_of(option ? option->values : ""), rest = sb_str_of(given->value), item;
        if (rest.size && sb_str_among_nocase(values, "FILE FOLDER IMAGE PATH", ' '))
            SB_PUSH(arena, &paths, given->value);
        while (sb_str_ends_nocase(values, ":FILE") && rest.size) { // a list of KEY:FILE, joined by |
            sb_str_cut(&rest, '|', &item);
            if (sb_str_cut(&item, ':', &(sb_str){0}) && item.size)
                SB_PUSH(arena, &paths, sb_str_copy(arena, item));
        }
    }
    return paths;
}

bool sb_options_check(const sb_options *options, sb_diags *diags) {
    bool known = !options->encoding || sb_encoding_is_known(options->encoding) ||
                 sb_fail(diags, SB_DIAG_UNKNOWN_OPTION, SB_NOWHERE, "there is no encoding '%s'", options->encoding);
    for (size_t i = 0; i < options->option_count; i++)
        known &= check_option(&options->options[i], diags);
    return known;
}

const char *sb_option_get(const sb_options *options, const char *name) {
    for (size_t i = options->option_count; i--;)
        if (sb_str_is_nocase(sb_str_of(options->options[i].name), name))
            return *options->options[i].value ? options->options[i].value : NULL;
    return NULL;
}

bool sb_option_is(const sb_options *options, const char *name, const char *value) {
    const char *given = sb_option_get(options, name);
    return given && sb_str_is_nocase(sb_str_of(given), value);
}
