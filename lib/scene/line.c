// How a line's data is stored, and what makes it valid.
#include "scene/line.h"

#include "scene/schema.h"

// clang-format off
static const sb_schema stop = SB_SCHEMA(sb_stop,
    SB_FIELD("position_m", sb_stop, position_m, F64),
    SB_FIELD("cars", sb_stop, cars, U32));

static const sb_schema station = SB_SCHEMA(sb_station,
    SB_FIELD("name", sb_station, name, TEXT),
    SB_FIELD("position_m", sb_station, position_m, F64),
    SB_RECORDS("stops", sb_station, stops, stop),
    SB_FIELD("arrival_s", sb_station, arrival_s, F64),
    SB_FIELD("departure_s", sb_station, departure_s, F64),
    SB_FIELD("dwell_s", sb_station, dwell_s, F64),
    SB_FIELD("left_doors", sb_station, left_doors, BOOL),
    SB_FIELD("right_doors", sb_station, right_doors, BOOL),
    SB_FIELD("passed", sb_station, passed, BOOL),
    SB_FIELD("terminus", sb_station, terminus, BOOL),
    SB_FIELD("holds_signal", sb_station, holds_signal, BOOL));

static const sb_schema speed_limit = SB_SCHEMA(sb_speed_limit,
    SB_FIELD("position_m", sb_speed_limit, position_m, F64),
    SB_FIELD("speed_m_s", sb_speed_limit, speed_m_s, F64));

static const sb_schema block_section = SB_SCHEMA(sb_block_section,
    SB_FIELD("position_m", sb_block_section, position_m, F64),
    SB_LIST("aspects", sb_block_section, aspects, U32),
    SB_FIELD("value_based", sb_block_section, value_based, BOOL));

static const sb_schema aspect_limit = SB_SCHEMA(sb_aspect_limit,
    SB_FIELD("aspect", sb_aspect_limit, aspect, U32),
    SB_FIELD("speed_m_s", sb_aspect_limit, speed_m_s, F64));

const sb_schema sb_line_schema = SB_SCHEMA(sb_line,
    SB_RECORDS("stations", sb_line, stations, station),
    SB_RECORDS("limits", sb_line, limits, speed_limit),
    SB_RECORDS("sections", sb_line, sections, block_section),
    SB_RECORDS("aspect_limits", sb_line, aspect_limits, aspect_limit));
// clang-format on

const char *sb_line_problem(const sb_line *line) {
    SB_EACH (const sb_station, s, line->stations)
        if (!s->name)
            return "a station has no name";
    SB_EACH (const sb_block_section, section, line->sections)
        if (!section->aspects.count)
            return "a section has no aspect";
    return NULL;
}
