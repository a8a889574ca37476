#include "simbake/info_line.h"

#include "base/number.h"
#include "common/terminal.h"

#include <stdio.h>

static const char *doors_of(const sb_station *station) {
    static const char *const sides[] = {"none", "left", "right", "both"};
    return sides[station->left_doors + 2 * station->right_doors];
}

static void json_station(sb_json *json, const sb_station *station) {
    sb_json_object(json, NULL);
    sb_json_string(json, "name", station->name);
    sb_json_number(json, "position", station->position_m);
    if (station->arrival_s != SB_NO_TIME)
        sb_json_number(json, "arrival", station->arrival_s);
    if (station->departure_s != SB_NO_TIME)
        sb_json_number(json, "departure", station->departure_s);
    sb_json_string(json, "doors", doors_of(station));
    sb_json_bool(json, "passed", station->passed);
    sb_json_array(json, "stops");
    SB_EACH (const sb_stop, stop, station->stops) {
        sb_json_object(json, NULL);
        sb_json_number(json, "position", stop->position_m);
        sb_json_integer(json, "cars", stop->cars);
        sb_json_end_object(json);
    }
    sb_json_end_array(json);
    sb_json_end_object(json);
}

void json_stations(sb_json *json, const sb_line *line) {
    sb_json_array(json, "stations");
    SB_EACH (const sb_station, station, line->stations)
        json_station(json, station);
    sb_json_end_array(json);
}

void print_stations(sb_arena *arena, const sb_line *line) {
    if (line->stations.count)
        puts("\nStations:");
    SB_EACH (const sb_station, station, line->stations) {
        printf("  %-24s at %s m", printable(arena, *station->name ? station->name : "(no name)"),
               sb_number_digits(station->position_m, 9).at);
        if (station->passed || !station->stops.count)
            puts(", passed");
        else
            printf(", stop at %s m\n", sb_number_digits(sb_station_stop(station, 0), 9).at);
    }
}
