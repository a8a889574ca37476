#include "formats/openbve/route/statements.h"

#include "base/number.h"
#include "base/text.h"
#include "formats/openbve/route/blocks.h"
#include "formats/openbve/route/commands.h"

#include <stdlib.h>

#define BEFORE_THE_TRACK (-1.0)
#define FURTHEST_POSITION_M 1e8

// A command's name in full, without its indices. One that is too long for this is cut short, and so stays unknown.
typedef struct full_name {
    char at[64];
    size_t size;
} full_name;

// A statement of the track, which waits until the definitions have run.
typedef struct postponed {
    const sb_route_command *command;
    const sb_route_expression *expression;
    sb_str arguments;
    double position_m;
} postponed;

typedef struct runner {
    sb_route *route;
    sb_map command_numbers; // by name
    SB_ARRAY(const sb_route_command *) commands;

    // What the last `With` or `[Section]` puts before a name.
    full_name prefix;
    sb_str prefix_indices;
    bool prefixes_all; // and not only those that begin with a dot

    sb_route_statement statement;
    SB_ARRAY(postponed) track;
    bool has_bad_separator;
} runner;

// ---- Names

static void list_commands(runner *r) {
    static const sb_route_command *const tables[] = {
        sb_route_settings,      sb_route_definitions,  sb_route_rail_commands,  sb_route_object_commands,
        sb_route_line_commands, sb_route_surroundings, sb_route_sound_commands,
    };
    for (size_t i = 0; i < SB_COUNT(tables); i++)
        for (const sb_route_command *command = tables[i]; command->name; command++)
            sb_map_put(&r->command_numbers, sb_str_of(command->name), SB_PUSH(r->route->arena, &r->commands, command));
}

static void append(full_name *name, sb_str part) {
    part = sb_str_first(part, sizeof name->at - name->size);
    memcpy(name->at + name->size, part.at, part.size);
    name->size += part.size;
}

static const sb_route_command *command_named(const runner *r, sb_str name) {
    uint32_t number = sb_map_get(&r->command_numbers, name);
    return number == SB_NONE ? NULL : r->commands.at[number];
}

static const sb_route_command *find_command(const runner *r, const full_name *name) {
    static const char *const idle_suffixes[] = {".Load", ".Set", ".Params"};
    sb_str text = {name->at, name->size};
    const sb_route_command *command = command_named(r, text);
    for (size_t i = 0; !command && i < SB_COUNT(idle_suffixes); i++)
        if (sb_str_ends_nocase(text, idle_suffixes[i]))
            command = command_named(r, sb_str_first(text, text.size - strlen(idle_suffixes[i])));
    return command;
}

static void warn_of_unknown(runner *r, const sb_route_expression *expression, const full_name *name) {
    sb_diags *diags = r->route->diags;
    sb_str text = {name->at, name->size};
    sb_suggestion likely = {0};
    double number;
    for (uint32_t i = 0; i < r->commands.count; i++)
        sb_suggest(&likely, text, r->commands.at[i]->name);
    bool follows_position = sb_number_scan(expression->text, &number) != 0;
    r->has_bad_separator |= follows_position;
    if (follows_position)
        sb_warn(diags, SB_DIAG_SEPARATOR, expression->where,
                "'%.*s' is skipped: a track position stands alone, with '%c' between it and a command",
                SB_FMT(expression->text), r->route->rw ? '@' : ',');
    else if (likely.word)
        sb_warn(diags, SB_DIAG_UNKNOWN_COMMAND, expression->where, "unknown command '%.*s'; did you mean '%s'?",
                SB_FMT(text), likely.word);
    else
        sb_warn(diags, SB_DIAG_UNKNOWN_COMMAND, expression->where, "unknown command '%.*s'", SB_FMT(text));
}

// ---- Splitting

// Takes a name, or the suffix of one, and the blanks after it.
static sb_str take_word(sb_str *rest) {
    size_t size = 0;
    for (char c; size < rest->size && (c = rest->at[size]) != '(' && c != '=' && c != ';' && !sb_is_space(c); size++)
        if (c & 0x80 && sb_text_blank(sb_str_skip(*rest, size)))
            break;
    sb_str word = sb_str_first(*rest, size);
    *rest = sb_text_trim(sb_str_skip(*rest, size));
    return word;
}

static bool begins_with(sb_str text, char c) {
    return text.size && text.at[0] == c;
}

static sb_str inside_of(sb_str group, size_t size) {
    return (sb_str){group.at + 1, size - 2};
}

// A group in parentheses holds the indices if more than a comment follows it.
static bool take_indices(sb_str *rest, full_name *name, sb_str *indices) {
    size_t size = begins_with(*rest, '(') ? sb_route_group_size(*rest) : 0;
    sb_str after = sb_str_skip(*rest, size), arguments = sb_text_trim(after);
    if (!size || !arguments.size || arguments.at[0] == ';')
        return false;
    *indices = inside_of(*rest, size);
    if (after.size > 1 && after.at[0] == '.' && sb_is_letter(after.at[1]))
        append(name, take_word(&arguments));
    *rest = arguments;
    return true;
}

// Takes the parentheses or the '=' off what follows a name and its indices.
static sb_str bare_arguments(const runner *r, const sb_route_expression *expression, sb_str rest) {
    if (begins_with(rest, '='))
        rest = sb_text_trim(sb_str_skip(rest, 1));
    if (!begins_with(rest, '('))
        return rest;
    size_t size = sb_route_group_size(rest);
    if (!size) {
        sb_location where = expression->where;
        where.column += (uint32_t)(rest.at - expression->text.at);
        sb_warn(r->route->diags, SB_DIAG_SYNTAX, where, "this '(' has no ')'; it is closed at the end of the line");
        return sb_str_skip(rest, 1);
    }
    sb_str after = sb_text_trim(sb_str_skip(rest, size));
    return !after.size || after.at[0] == ';' || after.at[0] == ')' ? inside_of(rest, size) : rest;
}

static bool is_separator(const runner *r, char c) {
    return c == ';' || (c == ',' && r->route->rw);
}

static sb_str take_argument(const runner *r, sb_str *rest) {
    size_t size = 0;
    while (size < rest->size && !is_separator(r, rest->at[size]))
        size++;
    sb_str argument = sb_text_trim(sb_str_first(*rest, size));
    *rest = sb_str_skip(*rest, size + 1);
    return argument;
}

static bool read_indices(runner *r, const sb_route_expression *expression, sb_str text) {
    for (size_t i = 0; i < SB_COUNT(r->statement.indices); i++) {
        sb_str one = take_argument(r, &text);
        double number = 0;
        if (one.size && (!sb_number_parse_loose(one, &number) || number < 0 || number > INT32_MAX)) {
            sb_warn(r->route->diags, SB_DIAG_BAD_INDEX, expression->where,
                    "the index '%.*s' is not a number from 0 up; the command is ignored", SB_FMT(one));
            return false;
        }
        r->statement.indices[i] = (int32_t)rint(number);
    }
    return true;
}

static void run(runner *r, const postponed *p) {
    sb_route_statement *s = &r->statement;
    s->command = p->command;
    s->text = p->expression->text;
    s->where = p->expression->where;
    s->position_m = p->position_m;
    s->arguments.count = 0;
    for (sb_str rest = p->arguments; rest.size;) {
        sb_str argument = take_argument(r, &rest);
        SB_PUSH(r->route->arena, &s->arguments, argument);
    }
    p->command->run(r->route, s);
}

// ---- Prefixes

static bool is_section(sb_str text, sb_str *name) {
    size_t size = 1;
    if (text.at[0] != '[')
        return false;
    while (size < text.size && text.at[size] != ']')
        size++;
    *name = sb_text_trim(sb_str_between(text.at + 1, text.at + size));
    return size < text.size;
}

// Returns false if the expression is no `With` and no section.
static bool set_prefix(runner *r, sb_str text) {
    sb_str name, rest = text;
    bool section = is_section(text, &name);
    if (section)
        rest = SB_STR("");
    else if (sb_lower(text.at[0]) == 'w' && sb_str_is_nocase(take_word(&rest), "With"))
        name = take_word(&rest);
    else
        return false;
    size_t size = begins_with(rest, '(') ? sb_route_group_size(rest) : 0;
    r->prefix_indices = size ? inside_of(rest, size) : SB_STR("");
    r->prefixes_all = section;
    r->prefix.size = 0;
    append(&r->prefix, section && sb_str_is_nocase(name, "Object")    ? SB_STR("Structure")
                       : section && sb_str_is_nocase(name, "Railway") ? SB_STR("Track")
                                                                      : name);
    return true;
}

// In [Cycle] and [Signal], a bare number is the index.
static full_name take_name(const runner *r, sb_str *rest, sb_str *indices) {
    sb_str word = take_word(rest), prefix = {r->prefix.at, r->prefix.size};
    full_name name = begins_with(word, '.') || r->prefixes_all ? r->prefix : (full_name){0};
    *indices = name.size ? r->prefix_indices : SB_STR("");
    if (r->prefixes_all && word.size && sb_is_digit(word.at[0]) && sb_str_among_nocase(prefix, "Cycle Signal", ' ')) {
        *indices = word;
        word = sb_str_is_nocase(prefix, "Cycle") ? SB_STR(".Ground") : SB_STR("");
    } else if (r->prefixes_all && !begins_with(word, '.')) {
        append(&name, SB_STR("."));
    }
    append(&name, word);
    if (word.size > 1 && word.at[word.size - 1] == '.') // as in `Train. Run`
        append(&name, take_word(rest));
    return name;
}

static void run_or_postpone(runner *r, const sb_route_expression *expression, double position_m) {
    sb_str rest = expression->text, indices;
    full_name name = take_name(r, &rest, &indices);
    const sb_route_command *command = find_command(r, &name);
    bool has_indices = !(command && command->free_text) && take_indices(&rest, &name, &indices);
    command = has_indices ? find_command(r, &name) : command;
    if (!command) {
        warn_of_unknown(r, expression, &name);
        return;
    }
    if (!command->run)
        return;
    if (has_indices && !command->indexed) {
        sb_warn(r->route->diags, SB_DIAG_SYNTAX, expression->where, "'%.*s' follows the arguments of %s, %s",
                SB_FMT(rest), command->name, r->route->rw ? "and is ignored" : "so the command is ignored");
        if (!r->route->rw)
            return;
        rest = indices;
    }
    postponed p = {.command = command,
                   .expression = expression,
                   .arguments = bare_arguments(r, expression, rest),
                   .position_m = position_m};
    if (strncmp(command->name, "Track.", strlen("Track.")) == 0)
        SB_PUSH(r->route->arena, &r->track, p);
    else if (!command->indexed || read_indices(r, expression, indices))
        run(r, &p);
}

// ---- Positions

// Track positions are in the route's units, so those are needed first, wherever they stand.
static void find_units(runner *r, const sb_route_expressions *expressions) {
    SB_EACH (const sb_route_expression, expression, *expressions) {
        sb_str rest = expression->text;
        rest = sb_str_skip(rest, sb_lower(rest.at[0]) == 'o' && sb_str_starts_nocase(rest, "Options.") ? 7 : 0);
        rest = sb_str_skip(rest, rest.at[0] == '.');
        if (!rest.size || sb_lower(rest.at[0]) != 'u' || !sb_str_is_nocase(take_word(&rest), "UnitOfLength"))
            continue;
        run(r, &(postponed){.command = command_named(r, SB_STR("Options.UnitOfLength")),
                            .expression = expression,
                            .arguments = bare_arguments(r, expression, rest)});
    }
}

// Neighbouring expressions that have one position.
typedef struct group {
    double position_m;
    uint32_t first, end;
} group;
typedef SB_ARRAY(group) groups;

static bool is_position(const sb_route *route, sb_str text, double *position_m) {
    char first = text.at[text.size > 1 && (text.at[0] == '.' || text.at[0] == '-' || text.at[0] == '+')];
    return (sb_is_digit(first) || first == '.') && sb_route_parse_length(route, text, sb_number_parse, position_m);
}

static groups group_by_position(const sb_route *route, const sb_route_expressions *expressions) {
    groups list = {0};
    double position_m = BEFORE_THE_TRACK, given_m;
    bool takes_positions = !route->rw;
    for (uint32_t i = 0; i < expressions->count; i++) {
        const sb_route_expression *expression = &expressions->at[i];
        sb_str section;
        if (route->rw && is_section(expression->text, &section))
            takes_positions = sb_str_among_nocase(section, "Railway Track", ' ');
        if (!takes_positions || !is_position(route, expression->text, &given_m)) {
            if (!list.count || SB_LAST(list).end != i)
                SB_PUSH(route->arena, &list, (group){.position_m = position_m, .first = i});
            SB_LAST(list).end = i + 1;
        } else if ((given_m += expression->offset_m) >= 0 && given_m <= FURTHEST_POSITION_M) {
            position_m = given_m;
        } else {
            sb_warn(route->diags, SB_DIAG_BAD_VALUE, expression->where, "the track position %s is %s; it is ignored",
                    sb_number_text(given_m).at, given_m < 0 ? "negative" : "beyond 100,000 km");
        }
    }
    return list;
}

static int compare_groups(const void *first, const void *second) {
    const group *a = first, *b = second;
    if (a->position_m != b->position_m)
        return a->position_m < b->position_m ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static void sort_groups(groups *list) {
    for (uint32_t i = 1; i < list->count; i++) {
        if (list->at[i].position_m < list->at[i - 1].position_m) {
            qsort(list->at, list->count, sizeof *list->at, compare_groups);
            return;
        }
    }
}

// ---- The whole

static bool run_track(runner *r, const groups *list, const sb_route_expressions *expressions) {
    sb_route *route = r->route;
    const group *first = list->at, *last = &SB_LAST(*list);
    while (first < last && first->position_m == BEFORE_THE_TRACK)
        first++;
    double first_m = fmax(first->position_m, 0), last_m = fmax(last->position_m, 0);
    sb_location where_last = expressions->at[last->first].where;
    if (!sb_route_begin_track(route, first_m, last_m, where_last))
        return false;
    SB_EACH (postponed, p, r->track) {
        p->position_m = fmax(p->position_m, first_m);
        if (!sb_route_advance(route, p->position_m, p->expression->where))
            return false;
        run(r, p);
    }
    return sb_route_end_track(route, where_last);
}

bool sb_route_run(sb_route *route, sb_route_expressions *expressions) {
    runner r = {.route = route, .command_numbers = {.arena = route->arena, .ignore_case = true}};
    list_commands(&r);
    find_units(&r, expressions);
    groups list = group_by_position(route, expressions);
    sort_groups(&list);
    SB_RESERVE(route->arena, &r.track, expressions->count);
    SB_EACH (const group, g, list)
        for (uint32_t i = g->first; i < g->end; i++)
            if (!set_prefix(&r, expressions->at[i].text))
                run_or_postpone(&r, &expressions->at[i], g->position_m);
    if (!r.track.count && r.has_bad_separator && !route->rw)
        return sb_import_refuse(
            route->importer, SB_DIAG_SEPARATOR, sb_in_file(route->path),
            "this route's cells are not separated by commas; save it with commas, not semicolons or tabs");
    if (!r.track.count || !list.at)
        return sb_import_refuse(route->importer, SB_DIAG_NOT_AN_ASSET, sb_in_file(route->path),
                                "this file has no Track commands, so it is no route, or only a part of one");
    return run_track(&r, &list, expressions);
}
