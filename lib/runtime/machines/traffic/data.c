// The traffic machine's data: how it is stored, and what makes it safe to play.
#include "runtime/machines/traffic/play.h"

static const sb_schema course_schema = SB_SCHEMA(sb_traffic_course, SB_FIELD("ends", sb_traffic_course, ends, F64),
                                                 SB_FIELD("controls", sb_traffic_course, controls, F64),
                                                 SB_FIELD("roll_rad", sb_traffic_course, roll_rad, F64),
                                                 SB_FIELD("length_m", sb_traffic_course, length_m, F64));
static const sb_schema segment_schema = SB_SCHEMA(
    sb_traffic_segment, SB_RECORD("course", sb_traffic_segment, course, course_schema),
    SB_FIELD("next", sb_traffic_segment, next, INDEX), SB_FIELD("carries", sb_traffic_segment, carries, U32),
    SB_FIELD("width_m", sb_traffic_segment, width_m, F64),
    SB_FIELD("semaphores", sb_traffic_segment, semaphores, INDEX),
    SB_FIELD("sensors", sb_traffic_segment, sensors, INDEX), SB_FIELD("damaged", sb_traffic_segment, damaged, BOOL));
static const sb_schema switch_schema = SB_SCHEMA(
    sb_traffic_switch, SB_LIST("ways", sb_traffic_switch, ways, U32), SB_FIELD("state", sb_traffic_switch, state, U32),
    SB_FIELD("input", sb_traffic_switch, input, U32), SB_FIELD("trailing", sb_traffic_switch, trailing, U32));
static const sb_schema table_schema = SB_SCHEMA(
    sb_traffic_turntable, SB_FIELD("segment", sb_traffic_turntable, segment, U32),
    SB_FIELD("unlocked", sb_traffic_turntable, unlocked, U32), SB_FIELD("joined", sb_traffic_turntable, joined, U32),
    SB_RECORDS("heading_rad", sb_traffic_turntable, heading_rad, sb_op_schema),
    SB_RECORDS("shift_x", sb_traffic_turntable, shift_x, sb_op_schema),
    SB_RECORDS("shift_y", sb_traffic_turntable, shift_y, sb_op_schema),
    SB_RECORDS("shift_z", sb_traffic_turntable, shift_z, sb_op_schema),
    SB_LIST("docks", sb_traffic_turntable, docks, U32));
static const sb_schema post_schema = SB_SCHEMA(sb_traffic_post, SB_FIELD("position", sb_traffic_post, position, F64),
                                               SB_FIELD("distance", sb_traffic_post, distance, U32),
                                               SB_FIELD("track_distance", sb_traffic_post, track_distance, U32));
static const sb_schema mark_schema =
    SB_SCHEMA(sb_traffic_mark, SB_FIELD("post", sb_traffic_mark, post, U32),
              SB_FIELD("segment", sb_traffic_mark, segment, U32), SB_FIELD("along_m", sb_traffic_mark, along_m, F64));
static const sb_schema sign_schema =
    SB_SCHEMA(sb_traffic_sign, SB_FIELD("kind", sb_traffic_sign, kind, U32),
              SB_FIELD("segment", sb_traffic_sign, segment, U32), SB_FIELD("along_m", sb_traffic_sign, along_m, F64),
              SB_FIELD("backwards", sb_traffic_sign, backwards, BOOL), SB_FIELD("name", sb_traffic_sign, name, TEXT),
              SB_FIELD("speed_m_s", sb_traffic_sign, speed_m_s, F64), SB_FIELD("node", sb_traffic_sign, node, INDEX));
static const sb_schema vehicle_schema = SB_SCHEMA(
    sb_traffic_vehicle, SB_FIELD("node", sb_traffic_vehicle, node, U32),
    SB_FIELD("first_variable", sb_traffic_vehicle, first_variable, U32),
    SB_FIELD("back_m", sb_traffic_vehicle, back_m, F64), SB_FIELD("length_m", sb_traffic_vehicle, length_m, F64),
    SB_FIELD("bogie_spacing_m", sb_traffic_vehicle, bogie_spacing_m, F64),
    SB_FIELD("shift_m", sb_traffic_vehicle, shift_m, F64), SB_FIELD("turned", sb_traffic_vehicle, turned, BOOL),
    SB_FIELD("runs_on", sb_traffic_vehicle, runs_on, U32), SB_FIELD("gauge_m", sb_traffic_vehicle, gauge_m, F64),
    SB_FIELD("height_m", sb_traffic_vehicle, height_m, F64));
static const sb_schema train_schema = SB_SCHEMA(
    sb_traffic_train, SB_RECORDS("vehicles", sb_traffic_train, vehicles, vehicle_schema),
    SB_FIELD("gait", sb_traffic_train, movement, U32), SB_RECORDS("speed", sb_traffic_train, speed, sb_op_schema),
    SB_FIELD("segment", sb_traffic_train, segment, U32), SB_FIELD("along_m", sb_traffic_train, along_m, F64),
    SB_FIELD("length_m", sb_traffic_train, length_m, F64), SB_FIELD("trail", sb_traffic_train, trail, U32),
    SB_FIELD("wagons", sb_traffic_train, wagons, INDEX), SB_FIELD("driven", sb_traffic_train, driven, BOOL),
    SB_FIELD("runs_off", sb_traffic_train, runs_off, BOOL), SB_RECORDS("place", sb_traffic_train, place, sb_op_schema));
const sb_schema sb_traffic_schema = SB_SCHEMA(
    sb_traffic_data, SB_RECORDS("segments", sb_traffic_data, segments, segment_schema),
    SB_RECORDS("switches", sb_traffic_data, switches, switch_schema),
    SB_RECORDS("tables", sb_traffic_data, tables, table_schema),
    SB_RECORDS("posts", sb_traffic_data, posts, post_schema), SB_RECORDS("marks", sb_traffic_data, marks, mark_schema),
    SB_RECORDS("trains", sb_traffic_data, trains, train_schema), SB_FIELD("reset", sb_traffic_data, reset, INDEX),
    SB_FIELD("step", sb_traffic_data, step, INDEX), SB_RECORDS("signs", sb_traffic_data, signs, sign_schema));

static bool is_signal_or_none(const sb_asset *asset, uint32_t signal) {
    return signal == SB_NONE || signal < asset->signals.count;
}

static bool are_ends(const sb_traffic_data *data, const sb_indices *ends) {
    SB_EACH (const uint32_t, end, *ends)
        if (*end / 2 >= data->segments.count)
            return false;
    return true;
}

static bool prepare_segments(const sb_traffic_data *data, const sb_asset *asset) {
    SB_EACH (sb_traffic_segment, segment, data->segments) {
        for (int side = 0; side < 2; side++)
            if ((segment->next[side] != SB_NONE && segment->next[side] / 2 >= data->segments.count) ||
                !is_signal_or_none(asset, segment->semaphores[side]))
                return false;
        for (int i = 0; i < SB_TRAFFIC_SENSED_COUNT; i++)
            if (segment->sensors[i] != SB_NONE && !sb_is_variable(asset, segment->sensors[i]))
                return false;
        segment->switches[0] = segment->switches[1] = segment->table = segment->first_mark = SB_NONE;
    }
    return data->segments.count < SB_NONE / 2;
}

static bool prepare_switches(const sb_traffic_data *data, const sb_asset *asset) {
    for (uint32_t i = 0; i < data->switches.count; i++) {
        const sb_traffic_switch *fork = &data->switches.at[i];
        if (!fork->ways.count || !are_ends(data, &fork->ways) || !sb_is_variable(asset, fork->state) ||
            fork->input >= asset->signals.count || fork->trailing > SB_TRAFFIC_TRAILING_THROWS)
            return false;
        SB_EACH (const uint32_t, way, fork->ways)
            data->segments.at[*way / 2].switches[*way & 1] = i;
    }
    return true;
}

static bool prepare_tables(const sb_traffic_data *data, const sb_asset *asset) {
    for (uint32_t i = 0; i < data->tables.count; i++) {
        const sb_traffic_turntable *table = &data->tables.at[i];
        if (table->segment >= data->segments.count || !are_ends(data, &table->docks) ||
            table->unlocked >= asset->signals.count || !sb_is_variable(asset, table->joined) ||
            !sb_formula_is_valid(&table->heading_rad, asset) || !sb_formula_is_valid(&table->shift_x, asset) ||
            !sb_formula_is_valid(&table->shift_y, asset) || !sb_formula_is_valid(&table->shift_z, asset))
            return false;
        data->segments.at[table->segment].table = i;
    }
    return true;
}

static bool prepare_posts(const sb_traffic_data *data, const sb_asset *asset) {
    SB_EACH (const sb_traffic_post, post, data->posts)
        if (!sb_is_variable(asset, post->distance) || !sb_is_variable(asset, post->track_distance))
            return false;
    for (uint32_t i = 0; i < data->marks.count; i++) {
        sb_traffic_mark *mark = &data->marks.at[i];
        if (mark->post >= data->posts.count || mark->segment >= data->segments.count)
            return false;
        mark->next = data->segments.at[mark->segment].first_mark;
        data->segments.at[mark->segment].first_mark = i;
    }
    return true;
}

static bool train_is_valid(const sb_traffic_train *train, const sb_traffic_data *data, const sb_asset *asset) {
    SB_EACH (const sb_traffic_vehicle, vehicle, train->vehicles)
        for (uint32_t i = 0; i < SB_TRAFFIC_VEHICLE_VARIABLES; i++)
            if (vehicle->node >= asset->nodes.count || !sb_is_variable(asset, vehicle->first_variable + i))
                return false;
    return train->vehicles.count && train->movement <= SB_TRAFFIC_STEPS_SPACED &&
           train->segment < data->segments.count && train->trail >= 2 && train->trail <= SB_LIMIT_TRAIL &&
           is_signal_or_none(asset, train->wagons) && sb_formula_is_valid(&train->speed, asset) &&
           (!train->place.count || sb_formula_is_valid(&train->place, asset));
}

// No number needs a check: every loop of a step is bounded by a count, whatever the geometry.
const char *sb_traffic_prepare(sb_arena *arena, void *untyped, const sb_asset *asset) {
    (void)arena;
    const sb_traffic_data *data = untyped;
    if (!prepare_segments(data, asset))
        return "a segment has a bad neighbour or signal";
    if (!prepare_switches(data, asset) || !prepare_tables(data, asset))
        return "a switch or turntable has a bad end or signal";
    if (!prepare_posts(data, asset))
        return "a post has a bad place or variable";
    SB_EACH (const sb_traffic_train, train, data->trains)
        if (!train_is_valid(train, data, asset))
            return "a train has a bad start, speed or vehicle";
    SB_EACH (const sb_traffic_sign, sign, data->signs)
        if (sign->segment >= data->segments.count || (sign->node != SB_NONE && sign->node >= asset->nodes.count))
            return "a sign has a bad segment or node";
    bool has_signals = is_signal_or_none(asset, data->reset) && is_signal_or_none(asset, data->step);
    return has_signals ? NULL : "the traffic has a bad signal";
}
