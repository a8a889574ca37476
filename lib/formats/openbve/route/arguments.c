// Reading the arguments of a route's commands.
#include "formats/openbve/route/commands.h"

#include "base/number.h"
#include "base/path.h"
#include "formats/openbve/common/numbers.h"
#include "formats/openbve/common/paths.h"

// No number of a route has a use beyond this, and below it no product of them overflows.
#define LARGEST_NUMBER 1e9

sb_str sb_route_text(const sb_route_statement *statement, uint32_t argument) {
    return argument < statement->arguments.count ? statement->arguments.at[argument] : SB_STR("");
}

sb_location sb_route_where(const sb_route_statement *statement, uint32_t argument) {
    sb_location where = statement->where;
    if (argument < statement->arguments.count)
        where.column += (uint32_t)(statement->arguments.at[argument].at - statement->text.at);
    return where;
}

static double refuse(const sb_route *route, const sb_route_statement *s, uint32_t argument, const char *fault,
                     double fallback) {
    sb_warn(route->diags, SB_DIAG_BAD_NUMBER, sb_route_where(s, argument), "'%.*s' in %s is %s; %s is used",
            SB_FMT(sb_route_text(s, argument)), s->command->name, fault, sb_number_text(fallback).at);
    return fallback;
}

static double in_range(const sb_route *route, const sb_route_statement *s, uint32_t argument, double number,
                       double fallback) {
    return fabs(number) <= LARGEST_NUMBER ? number : refuse(route, s, argument, "too large", fallback);
}

double sb_route_number(const sb_route *route, const sb_route_statement *statement, uint32_t argument, double fallback) {
    double number;
    if (!sb_route_has(statement, argument))
        return fallback;
    if (!sb_bve_number(route->diags, sb_route_where(statement, argument), statement->arguments.at[argument], &number))
        return refuse(route, statement, argument, "not a number", fallback);
    return in_range(route, statement, argument, number, fallback);
}

int32_t sb_route_integer(const sb_route *route, const sb_route_statement *statement, uint32_t argument,
                         int32_t fallback) {
    return (int32_t)rint(sb_route_number(route, statement, argument, fallback));
}

// The parts line up with the units from the right.
bool sb_route_parse_length(const sb_route *route, sb_str text, bool (*parse)(sb_str text, double *value),
                           double *length_m) {
    size_t parts = 1;
    for (size_t i = 0; i < text.size; i++)
        parts += text.at[i] == ':';
    if (parts > route->units_m.count)
        return false;
    *length_m = 0;
    for (size_t unit = route->units_m.count - parts; unit < route->units_m.count; unit++) {
        sb_str part;
        double number;
        sb_str_cut(&text, ':', &part);
        if (!parse(part, &number))
            return false;
        *length_m += number * route->units_m.at[unit];
    }
    return true;
}

double sb_route_length(const sb_route *route, const sb_route_statement *statement, uint32_t argument, double fallback) {
    if (!sb_route_has(statement, argument))
        return fallback;
    sb_str text = statement->arguments.at[argument];
    double length_m, unit_m = SB_LAST(route->units_m);
    if (!memchr(text.at, ':', text.size))
        length_m = sb_route_number(route, statement, argument, fallback / unit_m) * unit_m;
    else if (!sb_route_parse_length(route, text, sb_number_parse_loose, &length_m))
        return refuse(route, statement, argument, "not a length in the route's units", fallback);
    return in_range(route, statement, argument, length_m, fallback);
}

sb_route_pose sb_route_pose_from(const sb_route *route, const sb_route_statement *statement, uint32_t first) {
    sb_route_pose pose;
    pose.x = sb_route_length(route, statement, first, 0);
    pose.y = sb_route_length(route, statement, first + 1, 0);
    pose.yaw_rad = sb_route_number(route, statement, first + 2, 0) * SB_DEGREE;
    pose.pitch_rad = sb_route_number(route, statement, first + 3, 0) * SB_DEGREE;
    pose.roll_rad = sb_route_number(route, statement, first + 4, 0) * SB_DEGREE;
    return pose;
}

// Takes up to `most` digits off the text, which give 0 if there are none.
static double take_digits(sb_str *text, size_t most) {
    double number = 0;
    for (; most && text->size && sb_is_digit(text->at[0]); most--, *text = sb_str_skip(*text, 1))
        number = number * 10 + (text->at[0] - '0');
    return number;
}

static void skip_time_separator(sb_str *text) {
    *text = sb_str_skip(*text, text->size && (text->at[0] == '.' || text->at[0] == ':'));
}

double sb_route_time(const sb_route *route, const sb_route_statement *statement, uint32_t argument, sb_str text) {
    sb_str rest = text = sb_str_trim(text);
    if (!text.size || sb_str_is_nocase(text, "."))
        return SB_NO_TIME;
    double time_s = take_digits(&rest, 4) * 3600;
    bool has_hours = rest.size < text.size;
    skip_time_separator(&rest);
    time_s += take_digits(&rest, 2) * 60;
    skip_time_separator(&rest);
    time_s += take_digits(&rest, 2);
    if (has_hours && !rest.size)
        return time_s;
    sb_warn(route->diags, SB_DIAG_BAD_VALUE, sb_route_where(statement, argument),
            "'%.*s' is not a time such as 9.3015; it is ignored", SB_FMT(text));
    return SB_NO_TIME;
}

// A route whose sounds, or a pack of objects that it needs, were not installed would fill the screen with their names.
// So after the first few files of a folder that is not there, the folder is named instead. Returns whether it was.
static bool warn_of_missing_folder(sb_route *route, sb_location where, const char *beside, sb_str name,
                                   const char *what) {
    enum { NAMED_SINGLY = 3 };
    const char *folder = sb_path_folder(route->arena, sb_str_copy(route->arena, name));
    if (!*folder ||
        sb_files_find_folder(route->importer->files, sb_path_folder(route->arena, beside), sb_str_of(folder)))
        return false;
    uint32_t *count = sb_map_slot(&route->missing_folders, sb_str_of(folder));
    *count = *count == SB_NONE ? 1 : *count + 1;
    if (*count > NAMED_SINGLY)
        sb_warn_once(route->diags, SB_DIAG_MISSING_FILE, where,
                     "cannot find the folder '%s', so this %s and any further ones in it are left out", folder, what);
    return *count > NAMED_SINGLY;
}

const char *sb_route_file(sb_route *route, const sb_route_statement *statement, uint32_t argument, const char *beside,
                          const char *what) {
    sb_str name = sb_route_text(statement, argument);
    sb_location where = sb_route_where(statement, argument);
    const char *path = sb_bve_find(route->importer, beside, name);
    if (!name.size)
        sb_warn(route->diags, SB_DIAG_MISSING_ARGUMENT, where, "%s names no %s", statement->command->name, what);
    else if (!path && sb_bve_path_is_invalid(name))
        sb_warn(route->diags, SB_DIAG_BAD_PATH, where,
                "the %s '%.*s' has a character that no path may have; it is left out", what, SB_FMT(name));
    else if (!path && !warn_of_missing_folder(route, where, beside, name, what))
        (statement->command->indexed ? sb_warn : sb_warn_once)(
            route->diags, SB_DIAG_MISSING_FILE, where, "cannot find the %s '%.*s'; it is left out", what, SB_FMT(name));
    return path;
}

const char *sb_route_either_folder(const sb_route *route, const sb_route_statement *statement) {
    return sb_bve_find(route->importer, route->in_objects, sb_route_text(statement, 0)) ? route->in_objects
                                                                                        : route->path;
}

uint32_t sb_route_require(const sb_route *route, sb_location where, sb_route_list list, int32_t index,
                          const char *what) {
    uint32_t asset = sb_route_defined(route, list, index);
    if (asset == SB_NONE)
        sb_warn_once(route->diags, SB_DIAG_BAD_INDEX, where, "the route has no %s %d; the command is ignored", what,
                     index);
    return asset;
}
