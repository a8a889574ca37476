// The network as invisible tracks. Pieces that lie on one straight or one arc are merged.
#include "formats/maszyna/scenery_write/writer.h"

#include "formats/maszyna/scenery_write/joints.h"
#include "formats/railway/pieces.h"
#include "formats/spelling.h"
#include "formats/track_network/mesh.h"

#define CANT_RAISE_M 0.75 // times the sine of the roll: how far the simulator lifts an end
#define NEAR_ENOUGH_M 0.002
#define STRAIGHTENED_M 0.02
#define SAME_ROLL_RAD 0.001

enum { MOST_MERGED = 8 };

typedef struct layer {
    sb_mz_world *world;
    const sb_railway *railway;
    sb_mz_joints joints;
    double *limits;     // by piece
    bool *is_done;      // likewise
    uint32_t counts[2]; // of the tracks off the way, and on it
} layer;

// ---- Courses

// Both sides of a joint get the same digits: the simulator does not join ends that lie in different squares of its
// grid.
static sb_vec3 joint_at(const layer *l, uint32_t end) {
    uint32_t owner = SB_MIN(end, l->joints.links[end]);
    return l->railway->network.segments.at[owner / 2].course.ends[owner & 1];
}

// The part of a piece between two shares of it, counted from its first end, for one who enters by `entry`.
static sb_traffic_course part_from(const layer *l, uint32_t entry, double from, double to) {
    sb_traffic_course part = l->railway->network.segments.at[entry / 2].course;
    if (from > 0 || to < 1)
        part = sb_course_part(&part, from, to);
    part.ends[0] = from == 0 ? joint_at(l, entry & ~1U) : part.ends[0];
    part.ends[1] = to == 1 ? joint_at(l, entry | 1) : part.ends[1];
    return entry & 1 ? sb_course_reversed(&part) : part;
}

static sb_traffic_course plain_part(const layer *l, uint32_t entry) {
    return part_from(l, entry, l->joints.cuts[entry & ~1U], 1 - l->joints.cuts[entry | 1]);
}

static sb_traffic_course switch_part(const layer *l, uint32_t toe) {
    return toe & 1 ? part_from(l, toe, 1 - l->joints.cuts[toe], 1) : part_from(l, toe, 0, l->joints.cuts[toe]);
}

// The arc from the start of one course to the end of another, with their directions there.
static sb_traffic_course spanning(const sb_traffic_course *first, const sb_traffic_course *last, double length_m) {
    sb_traffic_course whole = {.ends = {first->ends[0], last->ends[1]},
                               .roll_rad = {first->roll_rad[0], last->roll_rad[1]},
                               .length_m = length_m};
    sb_vec3 from = sb_traffic_course_at(first, 0).forward, to = sb_traffic_course_at(last, 1).forward;
    sb_vec3 chord = sb_sub(whole.ends[1], whole.ends[0]);
    if (sb_length(sb_cross(from, chord)) + sb_length(sb_cross(to, chord)) < NEAR_ENOUGH_M)
        return whole;
    double control_m = sb_arc_control_m(sb_length(chord), acos(sb_clamp(sb_dot(from, to), -1, 1)));
    whole.controls[0] = sb_scale(from, control_m);
    whole.controls[1] = sb_scale(to, -control_m);
    return whole;
}

// Whether the whole runs through the start and the middle of each part, with their rolls.
static bool follows(const sb_traffic_course *whole, const sb_traffic_course *parts, uint32_t count) {
    double along_m = 0;
    for (uint32_t i = 0; i < 2 * count; i++) {
        sb_traffic_point own = sb_traffic_course_at(&parts[i / 2], i % 2 * 0.5);
        sb_traffic_point other = sb_traffic_course_at(whole, along_m / whole->length_m);
        sb_vec3 gap = sb_sub(own.position, other.position);
        if (!(sb_length(sb_cross(gap, other.forward)) < NEAR_ENOUGH_M && sb_length(gap) < 1 &&
              fabs(own.roll_rad - other.roll_rad) < SAME_ROLL_RAD))
            return false;
        along_m += parts[i / 2].length_m / 2;
    }
    return true;
}

// ---- Text

static void put_numbers(sb_writer *out, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        sb_put_u8(out, ' ');
        sb_put_decimals(out, &(double){rint(values[i] * 1e5) / 1e5}, 1, "");
    }
}

// A file has the height of the lower rail's foot, and a course that of the middle of the rail heads.
static void put_end(const layer *l, const sb_traffic_course *course, int end) {
    sb_vec3 point = course->ends[end];
    point.y -= SB_RAIL_HEIGHT_M + CANT_RAISE_M * fabs(sin(course->roll_rad[end]));
    sb_mz_put_point(l->world, &l->world->tracks, point);
    put_numbers(&l->world->tracks, &(double){course->roll_rad[end] / SB_DEGREE}, 1);
}

// The simulator makes a curve straight if its first control is near a third of its chord, whatever the second is. That
// would leave kinks, so such a control is shortened, which keeps the directions at both ends.
static sb_vec3 first_control(const sb_traffic_course *course) {
    sb_vec3 control = course->controls[0], third = sb_scale(sb_sub(course->ends[1], course->ends[0]), 1.0 / 3);
    bool is_at_risk = sb_length(sb_sub(control, third)) < 2 * STRAIGHTENED_M && sb_length(control) > 8 * STRAIGHTENED_M;
    return is_at_risk ? sb_scale(control, 1 - 4 * STRAIGHTENED_M / sb_length(control)) : control;
}

static void put_path(const layer *l, const sb_traffic_course *course) {
    sb_writer *out = &l->world->tracks;
    const sb_vec3 controls[] = {first_control(course), course->controls[1]};
    sb_put_text(out, "\r\n ");
    put_end(l, course, 0);
    for (int i = 0; i < 2; i++) {
        sb_put_u8(out, ' ');
        put_numbers(out, (double[]){controls[i].x, controls[i].y, controls[i].z}, 3);
    }
    sb_put_u8(out, ' ');
    put_end(l, course, 1);
    sb_put_text(out, "  0");
}

static void put_head(const layer *l, const char *name, const char *kind, uint32_t piece, double length_m) {
    sb_writer *out = &l->world->tracks;
    sb_print(out, "node -1 0 %s track %s", name, kind);
    put_numbers(out, (double[]){rint(length_m * 100) / 100, l->railway->network.segments.at[piece].width_m}, 2);
    sb_put_text(out, " 0.25 25 20 0 flat unvis");
}

static uint32_t circuit_of(const layer *l, uint32_t piece) {
    uint32_t step = l->joints.steps[piece];
    return step == SB_NONE ? SB_NONE : l->world->steps[step].circuit;
}

static void put_options(const layer *l, uint32_t piece) {
    sb_writer *out = &l->world->tracks;
    sb_put_text(out, "\r\n ");
    if (l->limits[piece] >= 0) {
        sb_put_text(out, " velocity");
        put_numbers(out, &(double){rint(l->limits[piece] / SB_KM_H * 100) / 100}, 1);
    }
    if (circuit_of(l, piece) != SB_NONE)
        sb_print(out, " isolated circuit%u", circuit_of(l, piece) + 1);
}

// ---- Runs of pieces

typedef struct run {
    uint32_t entries[MOST_MERGED];
    sb_traffic_course parts[MOST_MERGED], whole;
    uint32_t count;
} run;

static bool extend(const layer *l, run *r) {
    uint32_t last = r->entries[r->count - 1], next = l->joints.links[last ^ 1];
    if (r->count == MOST_MERGED || next == SB_NONE || l->is_done[next / 2] || l->joints.cuts[last ^ 1] > 0 ||
        l->joints.cuts[next] > 0 || !sb_mz_is_laid(&l->joints, next))
        return false;
    uint32_t step = l->joints.steps[last / 2];
    const sb_traffic_segment *pieces = l->railway->network.segments.at;
    if (l->joints.steps[next / 2] != (step == SB_NONE ? SB_NONE : step + 1) ||
        l->limits[next / 2] != l->limits[last / 2] || circuit_of(l, next / 2) != circuit_of(l, last / 2) ||
        pieces[next / 2].width_m != pieces[last / 2].width_m)
        return false;
    const sb_traffic_course *part = &r->parts[r->count];
    r->parts[r->count] = plain_part(l, next);
    sb_traffic_course whole = spanning(&r->parts[0], part, r->whole.length_m + part->length_m);
    if (!follows(&whole, r->parts, r->count + 1))
        return false;
    r->whole = whole;
    r->entries[r->count++] = next;
    return true;
}

// The train stands on the last plain track that begins behind its front.
static void note_start(const layer *l, const char *name, uint32_t entry) {
    double from_m = l->railway->way.at[l->joints.steps[entry / 2]].from_m +
                    l->joints.cuts[entry] * l->railway->network.segments.at[entry / 2].course.length_m;
    if (l->world->start_track && from_m >= l->railway->start_m)
        return;
    l->world->start_track = name;
    l->world->start_offset_m = rint((l->railway->start_m - from_m) * 1000) / 1000;
}

static void lay_run(layer *l, uint32_t entry) {
    if (l->is_done[entry / 2] || !sb_mz_is_laid(&l->joints, entry))
        return;
    run r = {.entries = {entry}, .parts = {plain_part(l, entry)}, .count = 1};
    r.whole = r.parts[0];
    do
        l->is_done[r.entries[r.count - 1] / 2] = true;
    while (extend(l, &r));
    bool is_on_way = l->joints.steps[entry / 2] != SB_NONE;
    const char *name = sb_sprintf(l->world->arena, "%s%u", is_on_way ? "line" : "side", ++l->counts[is_on_way]);
    put_head(l, name, "normal", entry / 2, r.whole.length_m);
    put_path(l, &r.whole);
    put_options(l, entry / 2);
    for (uint32_t i = 0; is_on_way && i < r.count; i++)
        SB_EACH (const char *const, event, l->world->steps[l->joints.steps[r.entries[i] / 2]].events)
            sb_print(&l->world->tracks, " event2 %s", *event);
    sb_put_text(&l->world->tracks, " endtrack\r\n");
    if (is_on_way)
        note_start(l, name, entry);
}

static void lay_switch(const layer *l, const sb_mz_fork *fork, uint32_t number) {
    const char *name = sb_sprintf(l->world->arena, "switch%u", number);
    sb_traffic_course paths[] = {switch_part(l, fork->ways[0]), switch_part(l, fork->ways[1])};
    paths[1].ends[0] = paths[0].ends[0];
    put_head(l, name, "switch", fork->ways[0] / 2, paths[0].length_m);
    for (size_t i = 0; i < SB_COUNT(paths); i++)
        put_path(l, &paths[i]);
    put_options(l, fork->ways[0] / 2);
    sb_put_text(&l->world->tracks, " endtrack\r\n");
    for (int i = 0; i < 2; i++)
        sb_print(&l->world->tracks, "event %s%c switch 0 %s %d endevent\r\n", name, i ? '-' : '+', name, i);
}

// ---- The whole

// A piece has the lowest of the limits that hold anywhere on it. The last one stops the simulator's own driver.
static void apply_line_limits(const layer *l) {
    const sb_line *line = &l->railway->line;
    uint32_t next = 0;
    double held = SB_NO_LIMIT;
    SB_EACH (const sb_way_step, step, l->railway->way) {
        double end_m = step->from_m + l->railway->network.segments.at[step->entry / 2].course.length_m, lowest = held;
        for (; next < line->limits.count && line->limits.at[next].position_m < end_m - NEAR_ENOUGH_M; next++) {
            held = line->limits.at[next].speed_m_s;
            bool from_start = line->limits.at[next].position_m <= step->from_m + NEAR_ENOUGH_M;
            lowest = from_start || lowest < 0 ? held : held < 0 ? lowest : fmin(lowest, held);
        }
        l->limits[step->entry / 2] = lowest;
    }
    l->limits[SB_LAST(l->railway->way).entry / 2] = 0;
}

void sb_mz_write_tracks(sb_mz_world *world) {
    const sb_railway *railway = world->railway;
    layer l = {world, railway, sb_mz_find_joints(railway), sb_segment_limits(railway),
               SB_NEW(world->arena, bool, railway->network.segments.count)};
    if (railway->block_m > 0)
        apply_line_limits(&l);
    for (uint32_t i = 0; i < railway->way.count; i++)
        if (l.joints.steps[railway->way.at[i].entry / 2] == i)
            lay_run(&l, railway->way.at[i].entry);
    for (uint32_t i = 0; i < railway->network.segments.count; i++)
        lay_run(&l, 2 * i);
    for (uint32_t i = 0; i < l.joints.forks.count; i++)
        lay_switch(&l, &l.joints.forks.at[i], i + 1);
}
