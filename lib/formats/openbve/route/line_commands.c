// The commands that say how the line is worked: stations and stops, speed limits, sections and their signals.
#include "base/unicode.h"
#include "formats/openbve/route/blocks.h"
#include "formats/openbve/route/built_in.h"
#include "formats/openbve/route/commands.h"

#include <stdlib.h>

#define STOP_POST_OFFSET_M 1.8
#define LIMIT_BOARD_OFFSET_M 2.2
#define SIGNAL_POST_HEIGHT_M 4.8
#define USUAL_DWELL_S 15.0
#define SHORTEST_DWELL_S 5.0

static sb_arena *scene_arena(const sb_route *route) {
    return route->importer->scene->arena;
}

static void place_sign(sb_route *route, const sb_route_statement *s, int32_t rail, uint32_t asset, double x) {
    sb_route_item item = {.asset = asset, .structure = SB_STRUCTURE_SIGN, .position_m = s->position_m, .pose.x = x};
    sb_route_place(route, rail, item, s->where);
}

// ---- Stations

// Takes the letter off `T`, `T:time` and the like, and returns it in lower case; or 0 if there is none.
static char take_letter(sb_str *text) {
    if (!text->size || !(sb_is_letter(text->at[0]) || text->at[0] == '=') || (text->size > 1 && text->at[1] != ':'))
        return 0;
    char letter = sb_lower(text->at[0]);
    *text = sb_str_skip(*text, 2);
    return letter;
}

// The letters say: P, L and B, that the train passes; T and =, that it ends here; C and J, that it goes on from
// elsewhere, which ends a ride too.
static void read_times(const sb_route *route, const sb_route_statement *s, sb_station *station) {
    sb_str arrival = sb_route_text(s, 1), departure = sb_route_text(s, 2), jump;
    char on_arrival = take_letter(&arrival), on_departure = take_letter(&departure);
    if (on_departure == 'j')
        sb_str_cut(&departure, ':', &jump);
    station->passed = on_arrival && strchr("plbd", on_arrival);
    station->terminus = on_departure && strchr("t=cj", on_departure);
    station->arrival_s = sb_route_time(route, s, 1, arrival);
    station->departure_s = sb_route_time(route, s, 2, departure);
}

static void read_doors(const sb_route *route, const sb_route_statement *s, sb_station *station) {
    sb_str side = sb_route_text(s, 4);
    bool left = sb_str_among_nocase(side, "-1 L Left", ' '), right = sb_str_among_nocase(side, "1 +1 R Right", ' ');
    bool none = sb_str_among_nocase(side, "0 N None Neither", ' ');
    if (side.size && !left && !right && !none && !sb_str_among_nocase(side, "B Both", ' '))
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, sb_route_where(s, 4),
                "the doors must be L, R, B or N, not '%.*s'; both sides open", SB_FMT(side));
    station->left_doors = !right && !none;
    station->right_doors = !left && !none;
}

// Route editors write 0 for no sound.
static void find_sound(sb_route *route, const sb_route_statement *s, uint32_t argument) {
    if (sb_route_has(s, argument) && !sb_str_is_nocase(sb_route_text(s, argument), "0") &&
        sb_route_file(route, s, argument, route->in_sounds, "sound"))
        sb_note(route->diags, SB_DIAG_UNSUPPORTED, sb_in_file(route->path), "the sounds of stations are left out");
}

enum { FULL_FORM, OLD_FORM };

static void add_station(sb_route *route, const sb_route_statement *s) {
    sb_station station = {
        .name = sb_utf8_repair(scene_arena(route), sb_route_text(s, 0)),
        .position_m = s->position_m,
        .dwell_s = USUAL_DWELL_S,
        .left_doors = true,
        .right_doors = true,
    };
    read_times(route, s, &station);
    if (s->command->variant == OLD_FORM) {
        station.holds_signal = sb_route_integer(route, s, 3, 0) == 1;
        find_sound(route, s, 5);
    } else {
        read_doors(route, s, &station);
        station.holds_signal = sb_route_integer(route, s, 5, 0) == 1;
        find_sound(route, s, 7);
        station.dwell_s = fmax(sb_route_number(route, s, 8, USUAL_DWELL_S), SHORTEST_DWELL_S);
        find_sound(route, s, 10);
    }
    SB_PUSH(scene_arena(route), &route->line.stations, station);
}

static void add_xml_station(sb_route *route, const sb_route_statement *s) {
    sb_station station = {.name = "",
                          .position_m = s->position_m,
                          .arrival_s = SB_NO_TIME,
                          .departure_s = SB_NO_TIME,
                          .dwell_s = USUAL_DWELL_S};
    if (sb_route_file(route, s, 0, route->path, "station"))
        sb_warn_once(route->diags, SB_DIAG_UNSUPPORTED, s->where,
                     "a station's XML file is not read, so the station has no name, times or doors");
    SB_PUSH(scene_arena(route), &route->line.stations, station);
}

static void add_stop(sb_route *route, const sb_route_statement *s) {
    if (!route->line.stations.count) {
        sb_warn(route->diags, SB_DIAG_MISPLACED, s->where, "a stop must follow its station; it is ignored");
        return;
    }
    int32_t side = sb_route_integer(route, s, 0, 0), cars = sb_route_integer(route, s, 3, 0);
    sb_station *station = &SB_LAST(route->line.stations);
    SB_PUSH(scene_arena(route), &station->stops, (sb_stop){.position_m = s->position_m, .cars = SB_MAX(cars, 0)});
    if (side)
        place_sign(route, s, 0, sb_route_built_in_stop(route, s->where), STOP_POST_OFFSET_M * side);
}

// ---- Limits

// The command's variant is the argument that holds the speed; a rail comes before it.
static void add_limit(sb_route *route, const sb_route_statement *s) {
    uint32_t first = (uint32_t)s->command->variant;
    int32_t rail = first ? sb_route_integer(route, s, 0, 0) : 0;
    double speed = sb_route_number(route, s, first, 0);
    int32_t side = sb_route_integer(route, s, first + 1, 0), arrow = sb_route_integer(route, s, first + 2, 0);
    if (speed < 0) {
        sb_warn(route->diags, SB_DIAG_BAD_VALUE, sb_route_where(s, first), "a limit cannot be negative; it is ignored");
        return;
    }
    sb_speed_limit limit = {.position_m = s->position_m,
                            .speed_m_s = speed > 0 ? speed * route->speed_unit_m_s : SB_NO_LIMIT};
    if (rail == 0)
        SB_PUSH(scene_arena(route), &route->line.limits, limit);
    if (!side)
        return;
    place_sign(route, s, rail, sb_route_built_in_board(route, speed == 0, arrow, s->where),
               LIMIT_BOARD_OFFSET_M * side);
    if (speed > 0)
        place_sign(route, s, rail, sb_route_built_in_digits(route, (uint32_t)rint(speed), s->where),
                   LIMIT_BOARD_OFFSET_M * side);
}

// ---- Sections and signals

static void add_section(sb_route *route, const sb_route_statement *s) {
    sb_block_section section = {.position_m = s->position_m,
                                .value_based = s->command->variant || route->value_based_sections};
    for (uint32_t i = 0; i < s->arguments.count; i++) {
        int32_t aspect = sb_route_integer(route, s, i, 0);
        SB_PUSH(scene_arena(route), &section.aspects, (uint32_t)SB_MAX(aspect, 0));
    }
    if (!section.aspects.count) {
        sb_warn(route->diags, SB_DIAG_MISSING_ARGUMENT, s->where, "a section needs an aspect; it is ignored");
        return;
    }
    if (section.value_based)
        qsort(section.aspects.at, section.aspects.count, sizeof *section.aspects.at, sb_compare_indices);
    SB_PUSH(scene_arena(route), &route->line.sections, section);
}

// The signal shows the section that is so many after the last one begun. A negative y asks for a post.
static void place_signal(sb_route *route, const sb_route_statement *s, uint32_t asset, int32_t sections_ahead,
                         sb_route_pose pose) {
    sb_route_item item = {.structure = SB_STRUCTURE_SIGNAL, .position_m = s->position_m, .pose.x = pose.x};
    if (pose.y < 0) {
        item.asset = sb_route_built_in_signal_post(route, s->where);
        sb_route_place(route, 0, item, s->where);
        pose.y = SIGNAL_POST_HEIGHT_M;
    }
    item.asset = asset;
    item.pose = pose;
    item.section = (uint32_t)SB_MAX((int64_t)route->line.sections.count + sections_ahead, 0);
    sb_route_place(route, 0, item, s->where);
}

static void add_free_signal(sb_route *route, const sb_route_statement *s) {
    int32_t index = sb_route_integer(route, s, 0, 0), sections_ahead = sb_route_integer(route, s, 1, 0);
    bool built_in =
        index >= 0 && index < SB_BUILT_IN_SIGNALS && sb_route_defined(route, SB_ROUTE_SIGNALS, index) == SB_NONE;
    uint32_t asset = built_in ? sb_route_built_in_signal(route, (uint32_t)index, s->where)
                              : sb_route_require(route, s->where, SB_ROUTE_SIGNALS, index, "signal");
    if (asset != SB_NONE)
        place_signal(route, s, asset, sections_ahead, sb_route_pose_from(route, s, 2));
}

typedef struct signal_kind {
    int32_t numbers[2];
    uint32_t built_in;
    const char *aspects; // a digit each
} signal_kind;

// The last row stands for every other number too.
static const signal_kind signal_kinds[] = {
    {{2, 2}, 0, "02"},    {{-2, 0}, 1, "04"},     {{3, -3}, 2, "024"},    {{4, 4}, 3, "0124"},   {{1, -1}, 4, "023"},
    {{5, 5}, 5, "01234"}, {{-5, -5}, 6, "02345"}, {{6, -6}, 7, "012345"}, {{-4, -4}, 4, "0234"},
};

static void add_signal_and_section(sb_route *route, const sb_route_statement *s) {
    int32_t number = sb_route_integer(route, s, 0, -2);
    const signal_kind *kind = signal_kinds;
    while (kind + 1 < signal_kinds + SB_COUNT(signal_kinds) && kind->numbers[0] != number && kind->numbers[1] != number)
        kind++;
    sb_block_section section = {.position_m = s->position_m, .value_based = true};
    for (const char *digit = kind->aspects; *digit; digit++)
        SB_PUSH(scene_arena(route), &section.aspects, (uint32_t)(*digit - '0'));
    SB_PUSH(scene_arena(route), &route->line.sections, section);
    sb_route_pose pose = sb_route_pose_from(route, s, 2);
    if (pose.x != 0)
        place_signal(route, s, sb_route_built_in_signal(route, kind->built_in, s->where), 0, pose);
}

static void add_repeater(sb_route *route, const sb_route_statement *s) {
    sb_route_pose pose = sb_route_pose_from(route, s, 0);
    if (pose.x != 0)
        place_signal(route, s, sb_route_built_in_signal(route, SB_BUILT_IN_REPEATER, s->where), 1, pose);
}

static void note_other_train(sb_route *route, const sb_route_statement *s) {
    sb_note(route->diags, SB_DIAG_UNSUPPORTED, sb_in_file(route->path),
            "the trains that %s sends ahead are left out, so the line is clear", s->command->name);
}

const sb_route_command sb_route_line_commands[] = {
    {"Track.Sta", add_station, FULL_FORM, .free_text = true},
    {"Track.Station", add_station, OLD_FORM, .free_text = true},
    {"Track.StationXml", add_xml_station},
    {"Track.Stop", add_stop},
    {"Track.StopPos", add_stop},
    {"Track.Limit", add_limit, 0},
    {"Track.RailLimit", add_limit, 1},
    {"Track.Section", add_section, false},
    {"Track.SectionS", add_section, true},
    {"Track.SectionP", add_section, false},
    {"Track.SigF", add_free_signal},
    {"Track.Signal", add_signal_and_section},
    {"Track.Sig", add_signal_and_section},
    {"Track.Relay", add_repeater},
    {"Track.PreTrain", note_other_train},
    {"Route.RunInterval", note_other_train},
    {"Train.Interval", note_other_train},
    {0},
};
