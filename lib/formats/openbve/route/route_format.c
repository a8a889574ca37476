// Finds a route's folders, takes its options, and runs the steps of reading it.
#include "formats/openbve/route/route_format.h"

#include "base/number.h"
#include "formats/openbve/common/polygons.h"
#include "formats/openbve/route/built_in.h"
#include "formats/openbve/route/geometry.h"
#include "formats/openbve/route/network.h"
#include "formats/openbve/route/placing.h"
#include "formats/openbve/route/riding.h"
#include "formats/openbve/route/sounds.h"
#include "formats/openbve/route/statements.h"
#include "formats/openbve/route/surroundings.h"
#include "formats/openbve/route_write/route_write.h"
#include "io/archive.h"

#define STRUCTURES "all|ground|rail|wall|dike|pole|form|crack|freeobj|signal|sign|beacon|weather"

enum { DEEPEST_ROUTE = 8 }; // folders below the one that holds Route and Object

// ---- Finding the files

// The folder that holds Route, Object and Sound, or NULL.
static const char *find_railway(sb_importer *importer, sb_arena *arena, const char *path) {
    sb_files *files = importer->files;
    const char *folder = sb_path_folder(arena, path), *named = sb_path_folder_named(arena, folder, "Railway");
    if (named && sb_files_find_folder(files, named, SB_STR("Object")))
        return named;
    for (int depth = 0; folder && depth < DEEPEST_ROUTE; depth++) {
        if (sb_files_find_folder(files, folder, SB_STR("Route")) &&
            sb_files_find_folder(files, folder, SB_STR("Object")))
            return folder;
        const char *child = sb_files_find_folder(files, folder, SB_STR("Railway"));
        if (child)
            return child;
        folder = sb_files_find_folder(files, folder, SB_STR(".."));
    }
    return NULL;
}

// A large route is often downloaded as one archive for its route files, one for its objects and one for its sounds,
// which are to be unpacked over each other. Returns the railway's folder `name` from one beside the route's, or NULL.
static const char *find_in_other_parts(const sb_route *route, const char *name) {
    sb_files *files = route->importer->files;
    const char *own = sb_path_folder(route->arena, route->path), *found = NULL;
    while (*sb_path_name(own) && !sb_is_archive(own))
        own = sb_path_folder(route->arena, own);
    const char *download = sb_path_folder(route->arena, own);
    sb_folder_entries parts = {0};
    if (sb_is_archive(own))
        sb_files_list(files, download, &parts);
    SB_EACH (const sb_folder_entry, part, parts) {
        const char *wanted = sb_sprintf(route->arena, "%s/Railway/%s", part->name, name);
        if (!found && sb_is_archive(part->name))
            found = sb_files_find_folder(files, download, sb_str_of(wanted));
    }
    return found;
}

// A path in the railway's folder `name`; or, for a route that has none, in the route's own folder.
static const char *path_in(const sb_route *route, const char *name) {
    const char *folder =
        route->railway ? sb_files_find_folder(route->importer->files, route->railway, sb_str_of(name)) : NULL;
    folder = folder ? folder : find_in_other_parts(route, name);
    return folder ? sb_path_join(route->arena, folder, "file") : route->path;
}

// The file's text in lower case; empty if it cannot be read.
static const char *peek(sb_importer *importer, sb_arena *arena, const char *path) {
    sb_importer silent = *importer;
    sb_str text;
    silent.diags = NULL;
    return sb_import_text(&silent, arena, path, &text) ? sb_str_lower(arena, text) : "";
}

// Whether the text holds one of some phrases, which have '|' between them.
static bool mentions(sb_arena *arena, const char *text, const char *phrases) {
    sb_str phrase;
    for (sb_str rest = sb_str_of(phrases); rest.size;) {
        sb_str_cut(&rest, '|', &phrase);
        if (strstr(text, sb_str_copy(arena, phrase)))
            return true;
    }
    return false;
}

// Objects are .csv files too, and come in thousands, so only those below a folder Route are opened to tell. The reader
// of objects hands over a route that lies elsewhere.
static bool claims(sb_importer *importer, const char *path) {
    if (!sb_has_extension(path, "csv") || importer->open_files.count > 1)
        return sb_has_extension(path, "rw");
    sb_arena *scratch = sb_arena_child(importer->arena);
    bool is_below_route = sb_path_folder_named(scratch, sb_path_folder(scratch, path), "Route");
    const char *text = is_below_route ? peek(importer, scratch, path) : "";
    bool is_route = mentions(scratch, text, "track|[railway]|$include") && !strstr(text, "meshbuilder");
    sb_arena_free(scratch);
    return is_route;
}

// The parts that a route includes hold either its definitions or its track, and seldom both.
static bool is_main(sb_importer *importer, const char *path) {
    static const char definitions[] =
        "$include|with structure|structure.|[object]|[structure]|with route|route.|[route]|"
        "with options|options.|with signal|signal(";
    static const char track[] = "$include|with track|[railway]|[track]|track.rail|track.curve|track.freeobj|track.sta";
    sb_arena *scratch = sb_arena_child(importer->arena);
    const char *text = peek(importer, scratch, path);
    bool is_whole = mentions(scratch, text, definitions) && mentions(scratch, text, track);
    sb_arena_free(scratch);
    return is_whole;
}

// ---- Options

static bool read_range(sb_route *route, const char *given) {
    const char *dots = strstr(given, "..");
    sb_str from = sb_str_between(given, dots ? dots : given), to = sb_str_of(dots ? dots + 2 : "");
    return (dots && (!from.size || sb_number_parse(from, &route->from_m)) &&
            (!to.size || sb_number_parse(to, &route->to_m)) && route->from_m < route->to_m) ||
           sb_fail(route->diags, SB_DIAG_UNKNOWN_OPTION, SB_NOWHERE,
                   "the option 'range' takes two rising track positions, as in 1000..2500, not '%s'", given);
}

static uint32_t structures_named(const char *given) {
    sb_str rest = sb_str_skip(SB_STR(STRUCTURES), strlen("all|")), name;
    for (uint32_t bit = 1; given && rest.size; bit <<= 1) {
        sb_str_cut(&rest, '|', &name);
        if (sb_str_is_nocase(name, given))
            return bit;
    }
    return UINT32_MAX;
}

static bool read_options(sb_route *route, uint64_t *seed) {
    const sb_options *options = route->importer->options;
    const char *range = sb_option_get(options, "range"), *given_seed = sb_option_get(options, "seed");
    int64_t number = 0;
    if (given_seed && (!*given_seed || sb_integer_scan(sb_str_of(given_seed), &number) != strlen(given_seed)))
        return sb_fail(route->diags, SB_DIAG_UNKNOWN_OPTION, SB_NOWHERE,
                       "the option 'seed' takes a whole number, not '%s'", given_seed);
    *seed = (uint64_t)number;
    route->structures = structures_named(sb_option_get(options, "structures"));
    return (!range || read_range(route, range)) && sb_route_find_compatibility(route->importer, &route->compatibility);
}

// A route's objects get the repairs for old content. What the user gives comes later in the list, and so wins.
static const sb_options *with_repairs(sb_route *route, const sb_options *given) {
    sb_options *options = sb_clone(route->arena, given, 1, sizeof *given);
    sb_option *list = route->hacks = SB_NEW(route->arena, sb_option, given->option_count + 1);
    list[0] = (sb_option){.name = "bve-hacks", .value = "on"};
    for (size_t i = 0; i < given->option_count; i++)
        list[i + 1] = given->options[i];
    options->options = list;
    options->option_count++;
    return options;
}

// ---- Reading

static sb_route route_at(sb_importer *importer, sb_arena *arena, const char *path) {
    static const double aspect_limits_km_h[] = {0, 25, 55, 75};
    sb_route route = {
        .importer = importer,
        .diags = importer->diags,
        .arena = arena,
        .path = path,
        .rw = sb_has_extension(path, "rw"),
        .from_m = -INFINITY,
        .to_m = INFINITY,
        .speed_unit_m_s = SB_KM_H,
        .block_m = 25,
        .gauge_m = 1.435,
        .start_time_s = SB_NO_TIME,
        .defined.arena = arena,
        .rail_indices.arena = arena,
        .missing_folders = {.arena = arena, .ignore_case = true},
        .stretched.arena = arena,
    };
    SB_PUSH(arena, &route.units_m, 1);
    for (uint32_t i = 0; i < SB_COUNT(aspect_limits_km_h); i++)
        SB_PUSH(importer->scene->arena, &route.line.aspect_limits,
                (sb_aspect_limit){.aspect = i, .speed_m_s = aspect_limits_km_h[i] * SB_KM_H});
    sb_route_begin_surroundings(&route);
    route.railway = find_railway(importer, arena, path);
    route.in_objects = path_in(&route, "Object");
    route.in_sounds = path_in(&route, "Sound");
    return route;
}

// The clock is set so that the ride leaves its first station on time.
static double start_time(const sb_route *route) {
    const sb_station *first = route->line.stations.count ? route->line.stations.at : NULL;
    if (route->start_time_s != SB_NO_TIME || !first)
        return fmax(route->start_time_s, 0);
    return fmax(first->departure_s != SB_NO_TIME ? first->departure_s - SB_FIRST_DWELL_S : first->arrival_s, 0);
}

static uint32_t build(sb_route *route) {
    sb_importer *importer = route->importer;
    sb_builder builder = sb_builder_begin(importer->scene, sb_bve_object_name(route->arena, route->path));
    sb_network network = sb_network_begin(importer, route->arena, &builder);
    sb_line_data ride;
    sb_route_end_surroundings(route);
    builder.asset.line = route->line;
    builder.asset.clock_s = start_time(route);
    builder.asset.interior = true;
    sb_route_lay_track(route);
    sb_route_add_network(route, &network);
    if (!sb_route_add_rider(route, &network, &ride) || !sb_route_add_placements(route, &network, ride.first_aspect))
        return SB_NONE;
    sb_route_add_announcements(route, &builder);
    sb_network_finish(&network);
    sb_add_machine(&builder, &sb_line_machine, &ride);
    uint32_t asset = sb_builder_finish(&builder);
    sb_route_follow_ride(importer->scene, asset, &ride);
    return asset;
}

static uint32_t read_route(sb_importer *importer, const char *path) {
    sb_arena *arena = sb_arena_child(importer->arena);
    const sb_options *given = importer->options;
    sb_route route = route_at(importer, arena, path);
    sb_route_expressions expressions = {0};
    uint64_t seed = 0;
    importer->options = with_repairs(&route, given);
    bool read = read_options(&route, &seed) && sb_route_expand(importer, arena, path, seed, &expressions) &&
                sb_route_run(&route, &expressions);
    importer->options = given;
    uint32_t asset = read ? build(&route) : SB_NONE;
    sb_arena_free(arena);
    return asset;
}

static const sb_format_option options[] = {
    {"range", "FROM..TO", "keep only the objects between these track positions, in metres"},
    {"structures", STRUCTURES, "keep only the objects of one kind"},
    {"compatibility", "FOLDER", "OpenBVE's Data/Compatibility, for its built-in objects; none for plain stand-ins"},
    {"train", "PATH", "a train's folder, or any vehicle's file, to ride the line in"},
    {"path", "NAMES",
     "the tracks, stations, points or drawn lines that a written route runs through, joined by commas"},
    {"seed", "N", "decides $Rnd, and which of several files $Include takes"},
    {0},
};

const sb_format sb_format_route = {
    .name = "route",
    .title = "OpenBVE route",
    .extensions = "csv rw",
    .claims = claims,
    .read = read_route,
    .claims_output = sb_route_claims_output,
    .install = sb_route_install,
    .write = sb_route_write,
    .bake = SB_BAKE_NOTHING,
    .shading = SB_SHADING_NIGHT,
    .many_states = true,
    .options = options,
    .is_main = is_main,
    .installed = sb_route_installed,
};
