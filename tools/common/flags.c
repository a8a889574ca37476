#include "common/flags.h"

#include "base/number.h"
#include "base/unicode.h"

// ---- Help and errors

static void print_flag(const flag *f) {
    enum { HELP_COLUMN = 28 };
    int width = f->letter ? printf("  -%c, %s", f->letter, f->name) : printf("  %s", f->name);
    width += f->takes ? printf(" %s", f->takes) : 0;
    if (width + 2 > HELP_COLUMN)
        printf("\n%*s%s\n", HELP_COLUMN, "", f->help);
    else
        printf("%*s%s\n", HELP_COLUMN - width, "", f->help);
}

static void print_help(const usage *u) {
    printf("usage: %s%s%s%s\n\n%s\n", u->command, *u->operands ? " " : "", u->operands,
           u->groups && u->groups->flags ? " [FLAG...]" : "", u->about);
    for (const flag_group *group = u->groups; group && group->flags; group++) {
        if (group->title)
            printf("\n%s:\n", group->title);
        for (const flag *f = group->flags; f->name; f++)
            print_flag(f);
    }
    if (u->examples)
        printf("\nExamples:\n%s\n", u->examples);
}

int usage_error(const usage *u, const char *format, ...) {
    char message[512];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    sb_disarm_controls(message);
    fprintf(stderr, "error: %s; see `%s --help` [usage]\n", message, u->command);
    return EXIT_USAGE;
}

// ---- Parsing

typedef struct parser {
    sb_arena *arena;
    const usage *usage;
    char **next;
} parser;

// `attached` is the value in `--name=value` or `-xvalue`.
static int apply(parser *p, const flag *f, void *target, const char *attached) {
    if (attached && !f->takes)
        return usage_error(p->usage, "%s takes no value", f->name);
    if (f->takes && !attached && !*p->next)
        return usage_error(p->usage, "%s needs %s", f->name, f->takes);
    const char *text = attached ? attached : f->takes ? *p->next++ : "";
    const char *expected = f->parse(p->arena, text, (char *)target + f->offset);
    return expected ? usage_error(p->usage, "%s takes %s, not '%s'", f->name, expected, text) : EXIT_DONE;
}

static int parse_flag(parser *p, const char *word) {
    sb_str value = sb_str_of(word), name;
    bool has_value = sb_str_cut(&value, '=', &name);
    sb_suggestion likely = {0};
    for (const flag_group *group = p->usage->groups; group && group->flags; group++) {
        for (const flag *f = group->flags; f->name; f++) {
            if (sb_str_equal(name, sb_str_of(f->name)))
                return apply(p, f, group->target, has_value ? value.at : NULL);
            if (word[1] == f->letter)
                return apply(p, f, group->target, word[2] ? word + 2 : NULL);
            sb_suggest(&likely, name, f->name);
        }
    }
    if (likely.word)
        return usage_error(p->usage, "unknown flag '%.*s' (did you mean %s?)", SB_FMT(name), likely.word);
    return usage_error(p->usage, "unknown flag '%.*s'", SB_FMT(name));
}

static bool is_flag(const char *word) {
    return word[0] == '-' && (word[1] == '-' || sb_is_letter(word[1]));
}

bool flags_parse(sb_arena *arena, const usage *u, char **arguments, sb_names *operands, int *status) {
    parser p = {arena, u, arguments};
    *operands = (sb_names){0};
    *status = EXIT_DONE;
    for (bool flags_ended = false; *p.next && *status == EXIT_DONE;) {
        const char *word = *p.next++;
        if (flags_ended || !is_flag(word)) {
            SB_PUSH(arena, operands, word);
        } else if (strcmp(word, "--") == 0) {
            flags_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            print_help(u);
            return false;
        } else {
            *status = parse_flag(&p, word);
        }
    }
    if (*status == EXIT_DONE && operands->count < u->least)
        *status = usage_error(u, "expected %s", u->operands);
    if (*status == EXIT_DONE && operands->count > u->most)
        *status = usage_error(u, "unexpected '%s'", operands->at[u->most]);
    return *status == EXIT_DONE;
}

// ---- Values

const char *flag_switch(sb_arena *arena, const char *text, void *field) {
    (void)arena, (void)text;
    *(bool *)field = true;
    return NULL;
}

const char *flag_text(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    *(const char **)field = text;
    return NULL;
}

const char *flag_texts(sb_arena *arena, const char *text, void *field) {
    SB_PUSH(arena, (sb_names *)field, text);
    return NULL;
}

const char *flag_count(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    int64_t count;
    if (!*text || sb_integer_scan(sb_str_of(text), &count) != strlen(text) || count < 0 || count >= SB_NONE)
        return "a whole number";
    *(uint32_t *)field = (uint32_t)count;
    return NULL;
}

const char *flag_positive(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    return sb_number_parse(sb_str_of(text), field) && *(double *)field > 0 ? NULL : "a number above 0";
}

const char *flag_seconds(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    return sb_number_parse(sb_str_of(text), field) && *(double *)field >= 0 ? NULL : "seconds, 0 or more";
}

const char *flag_set(sb_arena *arena, const char *text, void *field) {
    sb_options *options = field;
    const char *equals = strrchr(text, '=');
    sb_setting setting;
    if (!equals || equals == text || !sb_number_parse(sb_str_of(equals + 1), &setting.value))
        return "NAME=NUMBER";
    setting.name = sb_str_copy(arena, sb_str_trim(sb_str_between(text, equals)));
    SB_ARRAY(sb_setting) settings = {(sb_setting *)options->settings, (uint32_t)options->setting_count, 0};
    SB_PUSH(arena, &settings, setting);
    options->settings = settings.at;
    options->setting_count = settings.count;
    return NULL;
}

const char *flag_at(sb_arena *arena, const char *text, void *field) {
    sb_options *options = field;
    options->still = true;
    return flag_seconds(arena, text, &options->at_s);
}

const char *flag_duration(sb_arena *arena, const char *text, void *field) {
    sb_options *options = field;
    options->has_duration = true;
    return flag_seconds(arena, text, &options->duration_s);
}

static const char *flag_clock(sb_arena *arena, const char *text, void *field) {
    (void)arena;
    sb_options *options = field;
    options->has_clock = true;
    return sb_clock_parse(sb_str_of(text), &options->clock_s) ? NULL : "HH:MM, HH:MM:SS or seconds";
}

const flag play_flags[] = {
    {"--set", 0, "NAME=VALUE", "set an input; may be repeated", flag_set, 0},
    {"--drive", 0, "FILE.csv", "inputs over time, under a header such as t,speed,doors", flag_text,
     offsetof(sb_options, drive)},
    {"--clock", 0, "HH:MM[:SS]", "the time of day at the start (default: the source's own, or 0:00)", flag_clock, 0},
    {"--rate", 0, "HZ", "steps a second (default 64)", flag_positive, offsetof(sb_options, rate_hz)},
    {0},
};
