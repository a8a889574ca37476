// How the line is worked: its stations, limits and sections.
#include "formats/openbve/route_write/writer.h"

#include "base/unicode.h"

#define PLATFORM_M 150.0 // before the stop of a station that says no more
#define SAME_STATION_M 100.0
#define SHORT_OF_THE_END_M 10.0
#define WALKING_PACE_M_S 1.5

// ---- Stations

// A route has no way to quote its separators.
static const char *plain_text(sb_arena *arena, const char *text) {
    char *plain = sb_copy(arena, text);
    sb_disarm_controls(plain);
    for (char *c = plain; *c; c++)
        *c = (char)(*c == '(' ? '[' : *c == ')' ? ']' : strchr(",;$@\t\r\n", *c) ? ' ' : *c);
    return sb_str_copy(arena, sb_str_trim(sb_str_of(plain)));
}

// As `h.mmss`, or "" for none.
static const char *time_text(sb_arena *arena, double time_s) {
    unsigned whole = (unsigned)sb_clamp(time_s, 0, 100 * SB_DAY_S);
    return time_s < 0 ? "" : sb_sprintf(arena, "%u.%02u%02u", whole / 3600, whole / 60 % 60, whole % 60);
}

static void say_station(sb_route_writer *w, const sb_station *station) {
    const char *doors = station->left_doors ? station->right_doors ? "B" : "L" : station->right_doors ? "R" : "N";
    const char *departure = time_text(w->arena, station->departure_s);
    sb_route_say(w, sb_route_position(w, station->position_m), "Sta %s; %s; %s%s%s; 0; %s; %d; 0; ; %s",
                 plain_text(w->arena, station->name), station->passed ? "P" : time_text(w->arena, station->arrival_s),
                 station->terminus ? "T" : "", station->terminus && *departure ? ":" : "", departure, doors,
                 station->holds_signal, SB_ROUTE_NUMBERS(w, station->dwell_s));
    SB_EACH (const sb_stop, stop, station->stops)
        sb_route_say(w, sb_route_position(w, stop->position_m), "Stop 0; 5; 5; %u", stop->cars);
}

// A station that has only a stop begins a platform's length before that, but after the stop before it.
static void say_halt(sb_route_writer *w, const char *name, double stop_m, double *before_m, bool is_last) {
    sb_station station = sb_railway_halt(name, fmax(stop_m - PLATFORM_M, (*before_m + stop_m) / 2));
    SB_PUSH(w->arena, &station.stops, (sb_stop){.position_m = stop_m});
    station.terminus = is_last;
    say_station(w, &station);
    *before_m = stop_m;
}

// Sceneries guard a buffer with a short track that allows next to no speed.
static double last_stop_m(const sb_railway *railway, double start_m) {
    const double way_end_m = sb_way_end_m(railway);
    double end_m = way_end_m;
    SB_EACH (const sb_speed_limit, limit, railway->line.limits)
        if (limit->speed_m_s > 0 && limit->speed_m_s < WALKING_PACE_M_S &&
            limit->position_m > way_end_m - SAME_STATION_M)
            end_m = fmin(end_m, limit->position_m);
    return fmax(end_m - SHORT_OF_THE_END_M, (start_m + way_end_m) / 2);
}

// OpenBVE puts the player's train at the first station, and ends at the last. So the start and the end of the way each
// get one, unless the line has one there.
static void say_halts(sb_route_writer *w, double start_m) {
    const sb_line *line = &w->railway->line;
    double end_m = last_stop_m(w->railway, start_m);
    double before_m = -INFINITY;
    const char *first = "Start";
    uint32_t next = 0;
    for (; next < line->stations.count && line->stations.at[next].position_m < start_m + SAME_STATION_M; next++)
        first = line->stations.at[next].position_m > start_m - SAME_STATION_M ? line->stations.at[next].name : first;
    say_halt(w, first, start_m, &before_m, false);
    for (; next < line->stations.count; next++) {
        const sb_station *station = &line->stations.at[next];
        bool is_last = next + 1 == line->stations.count && station->position_m > end_m - 3 * SAME_STATION_M;
        say_halt(w, station->name, station->position_m, &before_m, is_last);
        if (is_last)
            return;
    }
    say_halt(w, "End", end_m, &before_m, true);
}

static void say_stations(sb_route_writer *w) {
    const sb_railway *railway = w->railway;
    bool has_stop = false;
    SB_EACH (const sb_station, station, railway->line.stations)
        has_stop |= station->stops.count > 0;
    if (railway->block_m <= 0) {
        say_halts(w, railway->start_m);
        sb_route_say(w, sb_route_position(w, sb_way_end_m(railway)), "Buffer");
    } else if (!has_stop) {
        say_halts(w, fmin(railway->start_m + PLATFORM_M, (railway->start_m + sb_way_end_m(railway)) / 2));
    } else {
        SB_EACH (const sb_station, station, railway->line.stations)
            say_station(w, station);
    }
}

// ---- The whole

static void say_section(sb_route_writer *w, const sb_block_section *section) {
    sb_writer aspects = {.arena = w->arena};
    SB_EACH (const uint32_t, aspect, section->aspects)
        sb_print(&aspects, "%s%u", aspects.bytes.count ? "; " : "", *aspect);
    sb_route_say(w, sb_route_position(w, section->position_m), "Section%s %s", section->value_based ? "S" : "",
                 sb_writer_text(&aspects));
}

static double km_h(double speed_m_s) {
    return rint(fmax(speed_m_s, 0) / SB_KM_H * 1000) / 1000;
}

// Of two entries for one aspect, the later holds.
static void define_aspect_limits(sb_route_writer *w) {
    const sb_line *line = &w->railway->line;
    sb_map latest = {.arena = w->arena};
    for (uint32_t i = 0; i < line->aspect_limits.count; i++)
        sb_map_put(&latest, SB_KEY(line->aspect_limits.at[i].aspect), i);
    for (uint32_t i = 0; i < line->aspect_limits.count; i++) {
        const sb_aspect_limit *limit = &line->aspect_limits.at[i];
        if (sb_map_get(&latest, SB_KEY(limit->aspect)) == i)
            sb_print(&w->definitions, "Route.Signal(%u) %s\n", limit->aspect,
                     SB_ROUTE_NUMBERS(w, km_h(limit->speed_m_s)));
    }
}

void sb_route_write_working(sb_route_writer *writer) {
    const sb_railway *railway = writer->railway;
    sb_print(&writer->definitions, "Route.StartTime %s\n", time_text(writer->arena, sb_railway_clock(railway)));
    define_aspect_limits(writer);
    say_stations(writer);
    SB_EACH (const sb_speed_limit, limit, railway->line.limits)
        sb_route_say(writer, sb_route_position(writer, limit->position_m), "Limit %s",
                     SB_ROUTE_NUMBERS(writer, km_h(limit->speed_m_s)));
    SB_EACH (const sb_block_section, section, railway->line.sections)
        say_section(writer, section);
}
