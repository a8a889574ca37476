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

static const sb_schema background = SB_SCHEMA(sb_line_background,
    SB_FIELD("position_m", sb_line_background, position_m, F64),
    SB_FIELD("image", sb_line_background, background.image, INDEX),
    SB_FIELD("repeats", sb_line_background, background.repeats, F32),
    SB_FIELD("bottom", sb_line_background, background.bottom, F32),
    SB_FIELD("top", sb_line_background, background.top, F32));

static const sb_schema light = SB_SCHEMA(sb_line_light,
    SB_FIELD("position_m", sb_line_light, position_m, F64),
    SB_FIELD("ambient", sb_line_light, light.ambient, F32),
    SB_FIELD("sun", sb_line_light, light.sun, F32),
    SB_FIELD("to_sun", sb_line_light, light.to_sun, F32));

static const sb_schema fog = SB_SCHEMA(sb_line_fog,
    SB_FIELD("position_m", sb_line_fog, position_m, F64),
    SB_FIELD("start_m", sb_line_fog, fog.start_m, F32),
    SB_FIELD("end_m", sb_line_fog, fog.end_m, F32),
    SB_FIELD("color", sb_line_fog, fog.color, F32));

const sb_schema sb_line_schema = SB_SCHEMA(sb_line,
    SB_RECORDS("stations", sb_line, stations, station),
    SB_RECORDS("limits", sb_line, limits, speed_limit),
    SB_RECORDS("sections", sb_line, sections, block_section),
    SB_RECORDS("aspect_limits", sb_line, aspect_limits, aspect_limit),
    SB_FIELD("view_distance_m", sb_line, view_distance_m, F64),
    SB_FIELD("viewer_node", sb_line, viewer_node, U32),
    SB_FIELD("viewer_position", sb_line, viewer_position, U32),
    SB_RECORDS("backgrounds", sb_line, backgrounds, background),
    SB_RECORDS("lights", sb_line, lights, light),
    SB_RECORDS("fogs", sb_line, fogs, fog),
    SB_BLOB("spans", sb_line, spans));
// clang-format on

const char *sb_line_problem(const sb_line *line, uint32_t nodes, uint32_t signals, uint32_t images) {
    SB_EACH (const sb_station, s, line->stations)
        if (!s->name)
            return "a station has no name";
    SB_EACH (const sb_block_section, section, line->sections)
        if (!section->aspects.count)
            return "a section has no aspect";
    SB_EACH (const sb_line_background, b, line->backgrounds)
        if (b->background.image != SB_NONE && b->background.image >= images)
            return "a background has a bad image";
    bool has_viewer = line->viewer_node < nodes && line->viewer_position < signals;
    return line->view_distance_m > 0 && !has_viewer ? "the line's viewer has a bad node or signal" : NULL;
}
