// A path network as an asset: its options, its train, and what stands beside it.
#include "formats/paths/paths_format.h"

#include "base/number.h"
#include "base/path.h"
#include "base/unicode.h"
#include "builder/formula_text.h"
#include "formats/paths/routes.h"
#include "formats/paths/stock.h"

#include <stdlib.h>

enum {
    USUAL_WAGONS = 3,
    SPARE_WAGONS = 8, // built when no number is asked for, so that the player can add some
    MOST_WAGONS = 1000,
};

typedef struct site {
    sb_importer *importer;
    sb_arena *arena;
    const char *path;
    sb_builder builder;
    sb_network network;
    sb_routes routes;
    bool failed;
} site;

// ---- Options

static double number_option(site *s, const char *name, double least, double most, double otherwise) {
    const char *text = sb_option_get(s->importer->options, name);
    double value = otherwise;
    if (!text || (sb_number_parse(sb_str_of(text), &value) && value >= least && value <= most))
        return value;
    s->failed = !sb_fail(s->importer->diags, SB_DIAG_USAGE, SB_NOWHERE, "the option '%s' is from %s to %s, not '%s'",
                         name, sb_number_text(least).at, sb_number_text(most).at, text);
    return otherwise;
}

// A model is looked for beside the network, and then as the command line would. Returns SB_NONE after an error.
static uint32_t import_model(site *s, sb_str name) {
    sb_importer *importer = s->importer;
    const char *path = sb_files_find(importer->files, sb_path_folder(s->arena, s->path), name);
    uint32_t asset = sb_import_asset(importer, path ? path : sb_str_copy(importer->arena, name), sb_in_file(s->path));
    if (asset == SB_NONE)
        s->failed = !sb_fail(importer->diags, SB_DIAG_MISSING_FILE, sb_in_file(s->path),
                             "the model '%.*s' is missing or unusable", SB_FMT(name));
    return asset;
}

// The default vehicles stand one to an edge, so they and their track are scaled to fit a typical edge.
static double fitting_gauge(site *s, const sb_layout *layout) {
    SB_ARRAY(double) lengths = {0};
    SB_EACH (const sb_polyline, line, layout->lines)
        for (uint32_t i = 1; i < line->count; i++)
            SB_PUSH(s->arena, &lengths,
                    sb_length(sb_sub(layout->points.at[line->at[i].point], layout->points.at[line->at[i - 1].point])));
    if (!lengths.count || sb_option_get(s->importer->options, "loco") || sb_option_get(s->importer->options, "wagon"))
        return SB_STANDARD_GAUGE_M;
    qsort(lengths.at, lengths.count, sizeof *lengths.at, sb_compare_doubles);
    double room_m = number_option(s, "spacing", 0.01, 1000, lengths.at[lengths.count / 2]);
    return sb_clamp(0.8 * room_m / SB_STOCK_GAUGES, 0.001, SB_STANDARD_GAUGE_M);
}

// ---- The train

static uint32_t vehicle_asset(site *s, bool locomotive) {
    const char *name = sb_option_get(s->importer->options, locomotive ? "loco" : "wagon");
    return name ? import_model(s, sb_str_of(name)) : sb_stock_asset(s->importer, locomotive, s->routes.gauge_m);
}

// Until it first moves, it faces along the first edge.
static void add_vehicle(site *s, sb_traffic_train *train, uint32_t asset, double spacing_m) {
    uint32_t number = train->vehicles.count;
    sb_traffic_vehicle vehicle = {.back_m = number * spacing_m, .length_m = SB_STOCK_GAUGES * s->routes.gauge_m};
    sb_network_add_vehicle(&s->network, train, number ? sb_sprintf(s->arena, "wagon%u", number) : "loco", asset,
                           vehicle);
    vehicle = SB_LAST(train->vehicles);
    sb_vec3 first = sb_traffic_course_at(&s->network.data.segments.at[s->routes.start + 1].course, 0).forward;
    s->builder.asset.signals.at[vehicle.first_variable + SB_TRAFFIC_VEHICLE_HEADING].initial = atan2(first.x, first.z);
    if (number)
        sb_add_driver(&s->builder, vehicle.node, SB_CHANNEL_VISIBLE, (sb_vec3){0},
                      sb_formula_of(&s->builder, "wagons >= %u", number));
}

static void add_train(site *s) {
    sb_network *network = &s->network;
    double asked = floor(number_option(s, "wagons", 0, MOST_WAGONS, -1)), wagons = asked < 0 ? SPARE_WAGONS : asked;
    double spacing_m = number_option(s, "spacing", 0.01, 1000, 0), step_s = number_option(s, "step", 1e-3, 1e6, 1);
    uint32_t locomotive = vehicle_asset(s, true), wagon = wagons > 0 ? vehicle_asset(s, false) : SB_NONE;
    if (s->failed)
        return;
    sb_traffic_train train = {.movement = spacing_m > 0 ? SB_TRAFFIC_STEPS_SPACED : SB_TRAFFIC_STEPS,
                              .segment = s->routes.start,
                              .trail = SB_LIMIT_TRAIL};
    sb_network_control(network, (sb_signal){.name = "pace", .initial = 1, .max = 4});
    train.speed = sb_formula_of(&s->builder, "pace / %s", sb_number_text(step_s).at);
    train.wagons = sb_network_control(network, (sb_signal){.name = "wagons",
                                                           .initial = asked < 0 ? USUAL_WAGONS : asked,
                                                           .control = SB_CONTROL_STEPS,
                                                           .max = wagons});
    network->data.step =
        sb_network_control(network, (sb_signal){.name = "step", .control = SB_CONTROL_BUTTON, .max = 1});
    while (train.vehicles.count <= wagons)
        add_vehicle(s, &train, train.vehicles.count ? wagon : locomotive, spacing_m);
    SB_PUSH(s->arena, &network->data.trains, train);
}

// ---- Beside the track

static void place_beside(site *s, sb_str item, uint32_t number) {
    const sb_layout *layout = s->routes.layout;
    sb_str rest = item, point_text;
    double point;
    if (!sb_str_cut(&rest, ':', &point_text) || !sb_number_parse(point_text, &point) || point != floor(point) ||
        point < layout->base || point - layout->base >= layout->points.count) {
        s->failed =
            !sb_fail(s->importer->diags, SB_DIAG_USAGE, SB_NOWHERE,
                     "the option 'beside' takes POINT:FILE with a point of the network, not '%.*s'", SB_FMT(item));
        return;
    }
    uint32_t asset = import_model(s, rest);
    if (asset == SB_NONE)
        return;
    const char *name = sb_sprintf(s->arena, "beside%u", number);
    uint32_t node = sb_add_node(&s->builder, name, SB_NONE);
    s->builder.asset.nodes.at[node].rest = sb_routes_frame(&s->routes, (uint32_t)point - layout->base, 1);
    sb_network_add_post(&s->network, sb_add_placement(&s->builder, name, node, asset));
}

static void place_all_beside(site *s) {
    const char *list = sb_option_get(s->importer->options, "beside");
    sb_str rest = sb_str_of(list ? list : ""), item;
    for (uint32_t number = 1; rest.size; number++) {
        sb_str_cut(&rest, '|', &item);
        place_beside(s, item, number);
    }
}

// ---- The whole

static uint32_t build(site *s, const sb_layout *layout) {
    const sb_options *options = s->importer->options;
    s->builder = sb_builder_begin(s->importer->scene, sb_utf8_repair(s->arena, sb_path_stem(s->path)));
    s->network = sb_network_begin(s->importer, s->arena, &s->builder);
    s->routes = (sb_routes){.network = &s->network,
                            .layout = layout,
                            .gauge_m = number_option(s, "gauge", 0.001, 100, fitting_gauge(s, layout)),
                            .trailing = sb_option_is(options, "closed-switch", "stop") ? SB_TRAFFIC_TRAILING_WAITS
                                                                                       : SB_TRAFFIC_TRAILING_RUNS};
    sb_routes_build(&s->routes);
    sb_network_survey(&s->network);
    add_train(s);
    place_all_beside(s);
    if (s->failed || (!sb_option_is(options, "track-mesh", "off") && !sb_routes_draw(&s->routes)))
        return SB_NONE;
    sb_network_finish(&s->network);
    return sb_builder_finish(&s->builder);
}

static uint32_t read_paths(sb_importer *importer, const char *path) {
    site s = {.importer = importer, .arena = sb_arena_child(importer->arena), .path = path};
    sb_layout layout;
    uint32_t asset = sb_layout_read(importer, s.arena, path, &layout) ? build(&s, &layout) : SB_NONE;
    sb_arena_free(s.arena);
    return asset;
}

const sb_format sb_format_paths = {
    .name = "paths",
    .title = "Path network with switches",
    .extensions = "pnt str arr",
    .read = read_paths,
    .options =
        (const sb_format_option[]){
            {"wagons", "N", "how many wagons follow the locomotive (default: 3 shown, of 8)"},
            {"step", "SECONDS", "the time from one point to the next (default: 1)"},
            {"closed-switch", "run|stop", "what the train does when it trails a switch that is set against it"},
            {"spacing", "METRES", "keeps wagons this far apart, instead of one point apart"},
            {"loco", "FILE", "any model as the locomotive"},
            {"wagon", "FILE", "any model as the wagons"},
            {"beside", "POINT:FILE", "models on points of the track, joined by |, which learn how far the train is"},
            {"gauge", "METRES", "the size of the track and of the plain vehicles"},
            {"first-point", "auto|0|1", "the number by which .str and .arr call the first point"},
            {NULL},
        },
};
