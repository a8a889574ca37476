#include "formats/openbve/route_write/route_write.h"

#include "base/number.h"
#include "formats/openbve/route_write/writer.h"
#include "formats/openbve/train_write/train_write.h"

#include <stdlib.h>

// ---- Folders

// The path from the innermost `Railway` that it has a `Route` in, or NULL.
static const char *from_railway(const char *path) {
    const char *found = NULL;
    for (const char *part = path; *part; part++) {
        sb_str rest = sb_str_of(part);
        if ((part == path || sb_is_slash(part[-1])) && sb_str_starts_nocase(rest, "Railway") && sb_is_slash(part[7]) &&
            sb_str_starts_nocase(sb_str_skip(rest, 8), "Route") && (!part[13] || sb_is_slash(part[13])))
            found = part;
    }
    return found;
}

bool sb_route_claims_output(const char *path) {
    return sb_has_extension(path, "csv") && from_railway(path);
}

// Objects go beside `Route`, and a train beside `Railway`.
sb_installed sb_route_install(sb_arena *arena, const char *folder, const char *name) {
    const char *whole = folder && !from_railway(name) ? from_railway(sb_path_join(arena, folder, name)) : NULL;
    return (sb_installed){whole ? sb_str_copy(arena, (sb_str){whole, strlen(whole) - strlen(name) - 1}) : "", name};
}

// Sets the title and the output, and returns the way from the route's folder to the one that holds `Railway`.
static const char *find_folders(sb_route_writer *w, sb_exporter *exporter) {
    sb_arena *arena = w->arena;
    const char *path = sb_path_normal(arena, sb_export_namesake(exporter)), *root = "../..";
    const char *whole = from_railway(path);
    whole =
        whole ? whole : from_railway(sb_path_join(arena, exporter->place ? exporter->place : "", sb_path_name(path)));
    const char *below = whole ? whole + strlen("Railway/Route/") : sb_path_name(path);
    for (const char *slash = below; (slash = strchr(slash, '/')); slash++)
        root = sb_path_join(arena, root, "..");
    w->title = sb_distinct_name(arena, sb_str_between(below, sb_path_extension(below) - 1));
    w->output = sb_bve_output_of(exporter);
    w->output.folder = sb_sprintf(arena, "%s/Object/%s", root + strlen("../"), w->title);
    w->output.subfolder = "textures/";
    return root;
}

// ---- Text

void sb_route_say(sb_route_writer *writer, double position_m, const char *format, ...) {
    va_list args;
    va_start(args, format);
    sb_route_command_text command = {sb_route_rounded_m(sb_clamp(position_m, writer->first_m, sb_route_end_m(writer))),
                                     writer->commands.count, sb_vsprintf(writer->arena, format, args)};
    va_end(args);
    SB_PUSH(writer->arena, &writer->commands, command);
}

const char *sb_route_numbers(sb_arena *arena, const double *values, size_t count) {
    sb_writer out = {.arena = arena};
    sb_put_decimals(&out, values, count, "; ");
    return sb_writer_text(&out);
}

void sb_route_define(sb_route_writer *writer, const char *what, uint32_t index, const char *file) {
    char *path = sb_sprintf(writer->arena, "%s\\%s", writer->title, file);
    for (char *slash = path; (slash = strchr(slash, '/'));)
        *slash = '\\';
    sb_print(&writer->definitions, "%s(%u).Load %s\n", what, index, path);
}

static int by_position(const void *first, const void *second) {
    const sb_route_command_text *a = first, *b = second;
    return a->position_m != b->position_m ? (a->position_m > b->position_m) - (a->position_m < b->position_m)
                                          : (a->order > b->order) - (a->order < b->order);
}

static void put_options(sb_route_writer *w, sb_writer *out) {
    const sb_railway *railway = w->railway;
    double gauge_m = railway->network.segments.at[railway->way.at[0].entry / 2].width_m;
    double heading_rad = w->route.first_heading_rad;
    sb_put_text(out, "\xEF\xBB\xBFOptions.ObjectVisibility 1\nOptions.CantBehavior 1\nOptions.EnableBveTsHacks 0\n");
    sb_print(out, "Options.BlockLength %s\n", SB_ROUTE_NUMBERS(w, w->route.block_m));
    if (heading_rad != 0)
        sb_print(out, "Options.StartingDirection %s\n", SB_ROUTE_NUMBERS(w, sin(heading_rad), cos(heading_rad)));
    sb_put_text(out, "Route.Comment Converted by simbake.\n");
    sb_print(out, "Route.Gauge %s\n", SB_ROUTE_NUMBERS(w, fmax(rint(gauge_m * 1000), 1)));
}

static sb_bytes route_text(sb_route_writer *w) {
    enum { DECIMALS = 6 };
    sb_writer out = {.arena = w->arena};
    put_options(w, &out);
    sb_put(&out, w->definitions.bytes.at, w->definitions.bytes.count);
    sb_put_text(&out, "\nWith Track\n");
    qsort(w->commands.at, w->commands.count, sizeof *w->commands.at, by_position);
    SB_EACH (const sb_route_command_text, command, w->commands) {
        uint64_t micrometres = (uint64_t)rint(sb_clamp(command->position_m, 0, 1e12) * 1e6);
        sb_print(&out, "%s, .%s\n", sb_fixed_point_text(false, micrometres, DECIMALS).at, command->text);
    }
    return out.bytes;
}

// ---- The whole

static bool write_train(sb_route_writer *w) {
    sb_exporter *exporter = w->railway->exporter;
    sb_formation train;
    if (!sb_railway_find_train(w->railway, &train))
        return false;
    if (!train.vehicles.count)
        return true;
    sb_print(&w->definitions, "Train.Folder %s\n", w->title);
    return sb_bve_write_train(exporter, &train, sb_sprintf(w->arena, "%s/Train/%s", exporter->root, w->title));
}

static void report_the_rest(const sb_railway *railway) {
    const char *name = railway->site.name;
    if (railway->network.switches.count)
        SB_RAILWAY_LOSE(railway, SB_DIAG_DROPPED, name, "switches",
                        "trains run on one line, and its %u switches are only scenery",
                        railway->network.switches.count);
}

static void suggest_longer_way(const sb_railway *railway) {
    double longer_m;
    const char *longer = sb_way_longer_path(railway, &longer_m);
    if (longer)
        sb_note(railway->exporter->diags, SB_DIAG_USAGE, sb_in_file(railway->exporter->path),
                "the way ahead ends after %s km; for one of %s km, add --option 'path=%s'",
                sb_number_digits((sb_way_end_m(railway) - railway->start_m) / 1000, 3).at,
                sb_number_digits(longer_m / 1000, 3).at, longer);
}

static bool write_railway(sb_exporter *exporter) {
    sb_railway railway;
    if (!sb_railway_find(exporter, &railway))
        return false;
    if (!railway.way.count)
        return sb_fail(exporter->diags, SB_DIAG_NOT_AN_ASSET, sb_in_file(exporter->path),
                       "a .csv below Railway/Route is a route, and '%s' has no track or line for one to run on",
                       railway.site.name);
    suggest_longer_way(&railway);
    if (railway.block_m <= 0)
        sb_way_lead_in(&railway, SB_ROOM_FOR_A_TRAIN_M);
    sb_route_writer w = {.railway = &railway, .arena = exporter->arena, .definitions.arena = exporter->arena};
    exporter->root = find_folders(&w, exporter);
    exporter->own_folder = w.output.folder;
    if (!sb_route_fit_track(&w))
        return false;
    sb_route_write_working(&w);
    sb_route_write_surroundings(&w);
    if (!write_train(&w) || !sb_route_write_objects(&w))
        return false;
    report_the_rest(&railway);
    sb_export_main(exporter, route_text(&w));
    return true;
}

// OpenBVE's installer takes only what lies in its own folders, so a route shares no textures with other outputs.
bool sb_route_write(sb_exporter *exporter) {
    const sb_options *given = exporter->options;
    sb_options own = *given;
    own.texture_folder = NULL;
    exporter->options = &own;
    bool written = write_railway(exporter);
    exporter->options = given;
    return written;
}
