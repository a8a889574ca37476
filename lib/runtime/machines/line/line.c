#include "runtime/machines/line/line.h"

#define ACCELERATION_M_S2 0.8
#define BRAKING_M_S2 0.7
#define STOP_TOLERANCE_M 5.0
#define ARRIVED_M 0.005
#define SIGNAL_MARGIN_M 20.0 // a train halts so far before a section at danger, to keep its signal in view
#define DOOR_TRAVEL_S 3.0
#define LONGEST_DWELL_S 60.0

typedef struct line_state {
    bool started;
    double position_m; // at the last step
    uint32_t station;  // the next that the train stops at, or their number
    bool arrived;
    double wait_s; // until it leaves, once it has arrived
} line_state;

typedef struct ride {
    line_state *state;
    const sb_line_data *data;
    const sb_line *line;
    double *out, *aspects;
    double front_m, speed_m_s, delta_s;
} ride;

// ---- Stations

static bool is_served(const sb_station *station) {
    return station->stops.count && !station->passed;
}

static double stop_at(const ride *r, uint32_t station) {
    return sb_station_stop(&r->line->stations.at[station], r->data->cars);
}

static const sb_station *next_station(const ride *r) {
    return r->state->station < r->line->stations.count ? &r->line->stations.at[r->state->station] : NULL;
}

static void head_for_station_from(const ride *r, uint32_t station) {
    while (station < r->line->stations.count &&
           (!is_served(&r->line->stations.at[station]) || stop_at(r, station) + STOP_TOLERANCE_M < r->front_m))
        station++;
    r->state->station = station;
    r->state->arrived = false;
}

// Returns whether the doors are to be open.
static bool call_at_station(const ride *r, bool put_down) {
    line_state *now = r->state;
    if (put_down || (next_station(r) && stop_at(r, now->station) + STOP_TOLERANCE_M < r->front_m))
        head_for_station_from(r, put_down ? 0 : now->station);
    const sb_station *station = next_station(r);
    if (!station || r->speed_m_s != 0 || stop_at(r, now->station) - STOP_TOLERANCE_M > r->front_m)
        return false;
    if (!now->arrived)
        now->wait_s = put_down ? SB_FIRST_DWELL_S : sb_clamp(station->dwell_s, 2 * DOOR_TRAVEL_S, LONGEST_DWELL_S);
    now->arrived = true;
    now->wait_s -= station->terminus ? 0 : r->delta_s;
    if (now->wait_s <= 0)
        head_for_station_from(r, now->station + 1);
    return now->wait_s > DOOR_TRAVEL_S;
}

static void work_doors(const ride *r, bool open, bool at_once) {
    const sb_station *station = next_station(r);
    const bool opens[] = {open && station && station->left_doors, open && station && station->right_doors};
    for (int side = 0; side < 2; side++) {
        double *doors = &r->out[SB_LINE_LEFT_DOORS + side], way = at_once ? 1 : r->delta_s / DOOR_TRAVEL_S;
        r->out[SB_LINE_LEFT_DOORS_TARGET + side] = opens[side];
        *doors = sb_clamp(*doors + (opens[side] ? way : -way), 0, 1);
    }
}

// ---- Signals

// Whether a station holds the section at danger: one whose stop lies in the section before, and which the train has
// yet to leave. Sections are asked about from the last backwards, and `stations` counts those that are still to come.
static bool is_held(const ride *r, uint32_t section, uint32_t *stations) {
    const sb_block_section *sections = r->line->sections.at;
    bool held = false;
    for (; *stations > r->state->station; --*stations) {
        uint32_t index = *stations - 1;
        const sb_station *station = &r->line->stations.at[index];
        if (!is_served(station) || !station->holds_signal)
            continue;
        if (section && stop_at(r, index) < sections[section - 1].position_m)
            break;
        bool leaves = index == r->state->station && r->state->arrived && r->state->wait_s <= DOOR_TRAVEL_S;
        held |= !leaves && stop_at(r, index) < sections[section].position_m;
    }
    return held;
}

// Returns the first section that lies wholly ahead of the train.
static uint32_t work_signals(const ride *r) {
    const sb_line *line = r->line;
    uint32_t ahead = SB_NONE, stations = line->stations.count, first_ahead = line->sections.count;
    double end_m = INFINITY, next_aspect = INFINITY;
    r->out[SB_LINE_SECTION_LIMIT] = SB_NO_LIMIT;
    for (uint32_t i = line->sections.count; i-- > 0;) {
        const sb_block_section *section = &line->sections.at[i];
        double aspect = sb_section_free_aspect(section, ahead, next_aspect);
        if (section->position_m >= r->front_m)
            first_ahead = i;
        else if (end_m >= r->front_m)
            r->out[SB_LINE_SECTION_LIMIT] = sb_line_aspect_limit(line, aspect);
        bool occupied = section->position_m < r->front_m && end_m >= r->front_m - r->data->length_m;
        bool at_danger = is_held(r, i, &stations) || occupied;
        next_aspect = r->aspects[i] = at_danger ? section->aspects.at[0] : aspect;
        ahead = at_danger ? 1 : ahead + (ahead != SB_NONE);
        end_m = section->position_m;
    }
    return first_ahead;
}

// ---- Driving

// The highest speed from which the train can brake to `speed_m_s` by `position_m`.
static double approach(const ride *r, double position_m, double speed_m_s) {
    double way_m = position_m - r->front_m;
    if (speed_m_s < 0)
        return INFINITY;
    if (way_m < ARRIVED_M)
        return speed_m_s;
    double highest = sqrt(speed_m_s * speed_m_s + 2 * BRAKING_M_S2 * way_m);
    return speed_m_s == 0 && r->delta_s > 0 ? fmin(highest, way_m / r->delta_s) : highest;
}

static double braking_distance(const ride *r) {
    return r->data->top_speed_m_s * r->data->top_speed_m_s / (2 * BRAKING_M_S2) + SIGNAL_MARGIN_M;
}

// A limit holds until the train's rear has left it.
static double speed_for_limits(const ride *r) {
    double highest = r->data->top_speed_m_s, sight_m = r->front_m + braking_distance(r);
    r->out[SB_LINE_ROUTE_LIMIT] = SB_NO_LIMIT;
    for (uint32_t i = 0; i < r->line->limits.count && r->line->limits.at[i].position_m < sight_m; i++) {
        const sb_speed_limit *limit = &r->line->limits.at[i];
        if (limit->position_m <= r->front_m)
            r->out[SB_LINE_ROUTE_LIMIT] = limit->speed_m_s;
        if (i + 1 == r->line->limits.count || limit[1].position_m > r->front_m - r->data->length_m)
            highest = fmin(highest, approach(r, limit->position_m, limit->speed_m_s));
    }
    return highest;
}

// A stop that lies within the margin of a signal at danger is still run up to.
static double speed_for_signals(const ride *r, uint32_t first_ahead, double stop_m) {
    double highest = r->out[SB_LINE_SECTION_LIMIT] > 0 ? r->out[SB_LINE_SECTION_LIMIT] : INFINITY;
    for (uint32_t i = first_ahead; i < r->line->sections.count; i++) {
        double position_m = r->line->sections.at[i].position_m, limit = sb_line_aspect_limit(r->line, r->aspects[i]);
        if (position_m > r->front_m + braking_distance(r))
            break;
        if (limit == 0 && stop_m > position_m)
            position_m -= SIGNAL_MARGIN_M;
        highest = fmin(highest, approach(r, position_m, limit));
    }
    return highest;
}

static void drive(const ride *r, uint32_t first_ahead, bool drives) {
    bool has_station = next_station(r) != NULL;
    double stop_m = has_station ? stop_at(r, r->state->station) : r->data->last_m;
    double highest = fmin(speed_for_limits(r), speed_for_signals(r, first_ahead, stop_m));
    highest = fmin(highest, r->state->arrived ? 0 : approach(r, stop_m, 0));
    r->out[SB_LINE_SPEED] = drives ? fmin(highest, r->speed_m_s + ACCELERATION_M_S2 * r->delta_s)
                                   : sb_clamp(0, r->speed_m_s - 2 * BRAKING_M_S2 * r->delta_s,
                                              r->speed_m_s + 2 * BRAKING_M_S2 * r->delta_s);
    r->out[SB_LINE_NEXT_STATION] = has_station ? r->state->station : -1.0;
    r->out[SB_LINE_NEXT_STATION_DISTANCE] = has_station ? stop_m - r->front_m : 0;
}

// ---- The machine

static void step(void *memory, const void *untyped, const sb_machine_io *io) {
    const sb_line_data *data = untyped;
    double *signals = io->signals;
    ride r = {
        .state = memory,
        .data = data,
        .line = &io->asset->line,
        .out = signals + data->first_output,
        .aspects = signals + data->first_aspect,
        .front_m = sb_clamp(signals[data->position], data->start_m, data->end_m) + signals[data->odometer],
        .speed_m_s = signals[data->speed],
        .delta_s = io->scope.delta_s,
    };
    bool put_down = !r.state->started || fabs(r.front_m - r.state->position_m) > fabs(r.speed_m_s) * r.delta_s + 1;
    r.state->started = true;
    r.out[SB_LINE_POSITION] = r.state->position_m = r.front_m;
    r.speed_m_s = put_down ? 0 : r.speed_m_s;
    bool open = call_at_station(&r, put_down);
    work_doors(&r, open && signals[data->autopilot] != 0, put_down);
    drive(&r, work_signals(&r), signals[data->autopilot] != 0);
    for (int i = 0; i < SB_LINE_OUTPUTS; i++)
        r.out[i] = sb_finite_or_zero(r.out[i]);
}

static bool are_variables(const sb_asset *asset, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (!sb_is_variable(asset, first + i))
            return false;
    return first <= asset->signals.count;
}

// No number needs a check: every loop of a step is bounded by a count.
static const char *prepare(sb_arena *arena, void *untyped, const sb_asset *asset) {
    (void)arena;
    const sb_line_data *data = untyped;
    uint32_t last_read = SB_MAX(SB_MAX(data->position, data->odometer), SB_MAX(data->speed, data->autopilot));
    bool valid = last_read < asset->signals.count && are_variables(asset, data->first_output, SB_LINE_OUTPUTS) &&
                 are_variables(asset, data->first_aspect, asset->line.sections.count);
    return valid ? NULL : "the line has a bad signal";
}

static size_t size(const void *data) {
    (void)data;
    return sizeof(line_state);
}

static void init(void *state, const void *data, const sb_machine_io *io) {
    (void)data;
    (void)io;
    *(line_state *)state = (line_state){0};
}

// clang-format off
static const sb_schema schema = SB_SCHEMA(sb_line_data,
    SB_FIELD("position", sb_line_data, position, U32),
    SB_FIELD("odometer", sb_line_data, odometer, U32),
    SB_FIELD("speed", sb_line_data, speed, U32),
    SB_FIELD("autopilot", sb_line_data, autopilot, U32),
    SB_FIELD("first_output", sb_line_data, first_output, U32),
    SB_FIELD("first_aspect", sb_line_data, first_aspect, U32),
    SB_FIELD("start_m", sb_line_data, start_m, F64),
    SB_FIELD("end_m", sb_line_data, end_m, F64),
    SB_FIELD("last_m", sb_line_data, last_m, F64),
    SB_FIELD("top_speed_m_s", sb_line_data, top_speed_m_s, F64),
    SB_FIELD("length_m", sb_line_data, length_m, F64),
    SB_FIELD("cars", sb_line_data, cars, U32));
// clang-format on

const sb_machine_type sb_line_machine = {
    .kind = "line",
    .version = 1,
    .schema = &schema,
    .prepare = prepare,
    .size = size,
    .init = init,
    .step = step,
};
