#include "formats/railway/railway.h"

#include "formats/format.h"
#include "formats/railway/drawn_lines.h"
#include "formats/railway/objects.h"
#include "formats/railway/way.h"
#include "runtime/machines/line/line.h"

#include <stdlib.h>

#define USUAL_DWELL_S 15.0
#define LONGEST_PLATFORM_M 600.0
#define USUAL_CLOCK_S (10.5 * 3600)

// The data of the site's machine of this type, or NULL.
static void *machine_data(const sb_railway *railway, const sb_machine_type *type) {
    SB_EACH (const sb_machine, machine, railway->site.machines)
        if (strcmp(machine->kind, type->kind) == 0)
            return sb_machine_unpack(railway->arena, machine, &railway->site, &(sb_problem){0});
    return NULL;
}

// ---- A route's own line

static void take_own_line(sb_railway *railway, const sb_line_data *ride) {
    sb_way_follow_line(railway, ride->start_m);
    railway->aspects = ride->first_aspect;
    railway->line = railway->site.line;
    railway->start_m = railway->site.signals.at[ride->position].initial;
    railway->own_train = railway->network.trains.count ? 0 : SB_NONE;
}

// ---- A line from the signs along a way

typedef struct passed_sign {
    const sb_traffic_sign *sign;
    double position_m;
} passed_sign;

typedef SB_ARRAY(passed_sign) passed_signs;

static int by_position(const void *first, const void *second) {
    const passed_sign *a = first, *b = second;
    return a->position_m != b->position_m ? (a->position_m > b->position_m) - (a->position_m < b->position_m)
                                          : (a->sign > b->sign) - (a->sign < b->sign);
}

// Each sign counts where the way first passes it in its own direction. A limit holds in both, over its whole segment.
static passed_signs signs_passed(const sb_railway *railway) {
    uint32_t *steps = SB_NEW(railway->arena, uint32_t, 2 * railway->network.segments.count); // by entry, plus 1
    for (uint32_t i = railway->way.count; i--;)
        steps[railway->way.at[i].entry] = i + 1;
    passed_signs passed = {0};
    SB_EACH (const sb_traffic_sign, sign, railway->network.signs) {
        uint32_t step = steps[2 * sign->segment + sign->backwards];
        if (!step || (sign->kind != SB_SIGN_STOP && sign->kind != SB_SIGN_SIGNAL))
            continue;
        double length_m = railway->network.segments.at[sign->segment].course.length_m;
        double along_m = sb_clamp(sign->backwards ? length_m - sign->along_m : sign->along_m, 0, length_m);
        SB_PUSH(railway->arena, &passed, (passed_sign){sign, railway->way.at[step - 1].from_m + along_m});
    }
    if (passed.count)
        qsort(passed.at, passed.count, sizeof *passed.at, by_position);
    return passed;
}

sb_station sb_railway_halt(const char *name, double position_m) {
    return (sb_station){.name = name,
                        .position_m = position_m,
                        .arrival_s = SB_NO_TIME,
                        .departure_s = SB_NO_TIME,
                        .dwell_s = USUAL_DWELL_S,
                        .left_doors = true,
                        .right_doors = true};
}

// A platform may have several stops, for trains of different lengths. The furthest suits them all.
static void add_station(sb_railway *railway, const char *name, double position_m) {
    sb_station station = sb_railway_halt(name ? name : "", position_m);
    SB_PUSH(railway->arena, &station.stops, (sb_stop){.position_m = position_m});
    const sb_station *before = railway->line.stations.count ? &SB_LAST(railway->line.stations) : NULL;
    if (before && strcmp(before->name, station.name) == 0 && position_m - before->position_m < LONGEST_PLATFORM_M)
        railway->line.stations.count--;
    SB_PUSH(railway->arena, &railway->line.stations, station);
}

// A signal of several models has a sign for each, at one place.
static void add_signal(sb_railway *railway, const passed_sign *passed) {
    static const uint32_t aspects[] = {0, 2, 4};
    sb_line *line = &railway->line;
    if (!line->sections.count || SB_LAST(line->sections).position_m != passed->position_m) {
        sb_block_section section = {.position_m = passed->position_m};
        memcpy(SB_EXTEND(railway->arena, &section.aspects, SB_COUNT(aspects)), aspects, sizeof aspects);
        SB_PUSH(railway->arena, &line->sections, section);
    }
    sb_map_put(&railway->signals, SB_KEY(passed->sign->node), line->sections.count - 1);
}

static void add_limits(sb_railway *railway) {
    const double *limits = sb_segment_limits(railway);
    double before = SB_NO_LIMIT;
    SB_EACH (const sb_way_step, step, railway->way) {
        double limit = limits[step->entry / 2];
        const uint32_t *switches = railway->network.segments.at[step->entry / 2].switches;
        bool is_unsaid = limit == SB_NO_LIMIT && (switches[0] != SB_NONE || switches[1] != SB_NONE);
        if (limit != before && limit != 0 && !is_unsaid) // 0 only bars the way to the simulator's own driver
            SB_PUSH(railway->arena, &railway->line.limits,
                    (sb_speed_limit){.position_m = step->from_m, .speed_m_s = before = limit});
    }
}

static void read_signs(sb_railway *railway) {
    passed_signs passed = signs_passed(railway);
    SB_EACH (const passed_sign, at, passed) {
        if (at->sign->kind == SB_SIGN_STOP)
            add_station(railway, at->sign->name, at->position_m);
        else
            add_signal(railway, at);
    }
    add_limits(railway);
}

// ---- The whole

static bool find_way(sb_railway *railway) {
    const sb_traffic_data *network = machine_data(railway, &sb_traffic_machine);
    const sb_line_data *ride = machine_data(railway, &sb_line_machine);
    if (network)
        railway->network = *network;
    else if (!sb_lay_drawn_lines(railway))
        return false;
    if (ride && railway->network.segments.count) {
        take_own_line(railway, ride);
        return true;
    }
    if (!sb_way_choose(railway))
        return false;
    read_signs(railway);
    return true;
}

bool sb_railway_find(sb_exporter *exporter, sb_railway *railway) {
    sb_arena *arena = exporter->arena;
    sb_instance *start = sb_export_first_step(exporter);
    if (!start)
        return false;
    if (exporter->play.drive || exporter->options->has_duration)
        sb_warn(exporter->diags, SB_DIAG_USAGE, SB_NOWHERE, "a world records no run; --at picks a moment");

    sb_scene *scene = sb_clone(arena, exporter->scene, 1, sizeof *scene);
    scene->arena = arena;
    SB_UNSHARE(arena, &scene->assets);
    SB_UNSHARE(arena, &scene->meshes);
    SB_UNSHARE(arena, &scene->materials);
    SB_UNSHARE(arena, &scene->images);
    *railway = (sb_railway){.exporter = exporter,
                            .arena = arena,
                            .scene = scene,
                            .site = *sb_scene_main(scene),
                            .start = start,
                            .drawn_lines.arena = arena,
                            .path = sb_option_get(exporter->options, "path"),
                            .signals.arena = arena,
                            .own_train = SB_NONE,
                            .train = SB_NONE};
    if (!find_way(railway))
        return false;
    sb_find_objects(railway);
    SB_EACH (const sb_view, view, railway->site.views)
        if (strcmp(view->name, "driver") != 0)
            SB_RAILWAY_LOSE(railway, SB_DIAG_DROPPED, view->name, "view", "this viewpoint is left out");
    return true;
}

// A train that nobody drives, such as a path network's, is not worth offering to the player.
bool sb_railway_find_train(const sb_railway *railway, sb_formation *train) {
    sb_exporter *exporter = railway->exporter;
    *train = (sb_formation){0};
    if (railway->block_m > 0)
        return railway->train == SB_NONE || sb_formation_find(exporter, railway->train, train);
    if (railway->own_train != SB_NONE && railway->network.trains.at[railway->own_train].driven)
        return sb_formation_find(exporter, exporter->scene->entries.at[0].asset, train);
    if (railway->own_train != SB_NONE)
        SB_RAILWAY_LOSE(railway, SB_DIAG_DROPPED, railway->site.name, "train",
                        "its train has no driver, and is left out");
    return true;
}

double sb_railway_clock(const sb_railway *railway) {
    const sb_play *play = &railway->exporter->play;
    return play->has_clock ? fmax(play->clock_s, 0) : railway->site.clock_s > 0 ? railway->site.clock_s : USUAL_CLOCK_S;
}

sb_railway_model sb_railway_model_of(const sb_railway *railway, sb_arena *arena, const sb_railway_kind *kind) {
    const sb_exporter *exporter = railway->exporter;
    sb_scene *scene = sb_scene_new(arena);
    uint32_t asset = sb_scene_copy_asset(scene, railway->scene, kind->asset);
    SB_PUSH(scene->arena, &scene->entries, (sb_entry){kind->name, asset});
    sb_railway_model made = {sb_model_new(arena, scene, asset, exporter->diags), exporter->play};
    if (!made.model)
        return made;
    sb_placed_asset top = sb_model_placed_asset(made.model, 0);
    SB_ARRAY(sb_setting) settings = {0};
    for (size_t i = 0; i < exporter->play.setting_count; i++)
        if (sb_asset_find_signal(&top, exporter->play.settings[i].name) != SB_NONE)
            SB_PUSH(arena, &settings, exporter->play.settings[i]);
    made.play.settings = settings.at;
    made.play.setting_count = settings.count;
    made.play.drive = NULL;
    made.play.clock_s = sb_railway_clock(railway);
    made.play.has_clock = true;
    return made;
}
