#include "formats/maszyna/scenery_write/joints.h"

#include "base/map.h"

#define SWITCH_SHARE 0.4 // of a piece, so that plain track is left between two switches, which could not join
#define CUT_BACK_M 1.0
#define CELL_M 0.1
#define TOO_NEAR_M 0.03

typedef struct joiner {
    const sb_railway *railway;
    const sb_traffic_segment *pieces;
    uint32_t ends;
    sb_mz_joints joints;
    bool *is_toe;  // by end: a switch's points are there
    sb_map places; // a cell of a grid, to the joint in it
} joiner;

static uint32_t next_of(const joiner *j, uint32_t end) {
    uint32_t next = j->pieces[end / 2].next[end & 1];
    return next != SB_NONE && next / 2 != end / 2 && sb_mz_is_laid(&j->joints, next) ? next : SB_NONE;
}

static void join(const joiner *j, uint32_t a, uint32_t b) {
    if (j->joints.links[a] == SB_NONE && j->joints.links[b] == SB_NONE) {
        j->joints.links[a] = b;
        j->joints.links[b] = a;
    }
}

// The way's own joints come first, so that its switches are set for it.
static void link_ends(const joiner *j) {
    const sb_way *way = &j->railway->way;
    for (uint32_t i = 1; i < way->count; i++)
        join(j, way->at[i - 1].entry ^ 1, way->at[i].entry);
    for (uint32_t end = 0; end < j->ends; end++)
        if (sb_mz_is_laid(&j->joints, end) && next_of(j, end) != SB_NONE && next_of(j, next_of(j, end)) == end)
            join(j, end, next_of(j, end));
}

static void add_switches(joiner *j) {
    uint32_t lost = 0;
    for (uint32_t end = 0; end < j->ends; end++) {
        uint32_t stem = next_of(j, end);
        if (j->joints.links[end] != SB_NONE || stem == SB_NONE || !sb_mz_is_laid(&j->joints, end))
            continue;
        uint32_t set = j->joints.links[stem];
        if (set == SB_NONE) {
            join(j, end, stem);
        } else if (j->is_toe[set] || j->is_toe[stem] || set / 2 == end / 2) {
            lost++;
        } else {
            j->is_toe[set] = j->is_toe[end] = true;
            j->joints.cuts[set] = j->joints.cuts[end] = SWITCH_SHARE;
            SB_PUSH(j->railway->arena, &j->joints.forks, (sb_mz_fork){{set, end}});
        }
    }
    if (lost)
        SB_RAILWAY_LOSE(j->railway, SB_DIAG_DROPPED, j->railway->site.name, "switches",
                        "a joint takes one switch of two ways; %u more ways end short of theirs", lost);
}

// ---- Keeping strangers apart

// A joint goes by the lower of its ends.
static uint32_t joint_of(const joiner *j, uint32_t end) {
    return SB_MIN(end, j->joints.links[end]);
}

static sb_vec3 cell_of(sb_vec3 point) {
    return (sb_vec3){floor(point.x / CELL_M) + 0.0, floor(point.y / CELL_M) + 0.0, floor(point.z / CELL_M) + 0.0};
}

static bool meets_stranger(const joiner *j, uint32_t end) {
    sb_vec3 point = j->pieces[end / 2].course.ends[end & 1];
    for (int corner = 0; corner < 8; corner++) {
        sb_vec3 reach = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        sb_vec3 cell = cell_of(sb_add(point, sb_scale(reach, TOO_NEAR_M)));
        uint32_t joint = sb_map_get(&j->places, SB_KEY(cell));
        if (joint != SB_NONE && joint != joint_of(j, end))
            return true;
    }
    return false;
}

static void take_place(joiner *j, uint32_t end) {
    sb_vec3 cell = cell_of(j->pieces[end / 2].course.ends[end & 1]);
    sb_map_put(&j->places, SB_KEY(cell), joint_of(j, end));
}

static bool is_fixed(const joiner *j, uint32_t end) {
    uint32_t other = j->joints.links[end];
    return j->is_toe[end] || j->joints.steps[end / 2] != SB_NONE ||
           (other != SB_NONE && (j->is_toe[other] || j->joints.steps[other / 2] != SB_NONE));
}

// A piece that is cut back at both ends lies on another, as do the side rails that only carry a route's objects.
static void cut_back(const joiner *j, uint32_t end) {
    double *cuts = j->joints.cuts;
    bool is_double = cuts[end ^ 1] > 0 && !j->is_toe[end ^ 1];
    cuts[end] = is_double ? 1 : fmin(CUT_BACK_M / j->pieces[end / 2].course.length_m, SWITCH_SHARE);
    j->joints.links[end] = SB_NONE;
}

static void part_strangers(joiner *j) {
    for (uint32_t end = 0; end < j->ends; end++)
        if (sb_mz_is_laid(&j->joints, end) && is_fixed(j, end))
            take_place(j, end);
    for (uint32_t end = 0; end < j->ends; end++) {
        uint32_t other = j->joints.links[end];
        if (!sb_mz_is_laid(&j->joints, end) || is_fixed(j, end) || j->joints.cuts[end] > 0 || other < end)
            continue;
        if (!meets_stranger(j, end)) {
            take_place(j, end);
            continue;
        }
        cut_back(j, end);
        if (other != SB_NONE)
            cut_back(j, other);
    }
}

sb_mz_joints sb_mz_find_joints(const sb_railway *railway) {
    sb_arena *arena = railway->arena, *scratch = sb_arena_child(arena);
    uint32_t count = railway->network.segments.count, others = 0;
    joiner j = {railway, railway->network.segments.at, 2 * count, .places.arena = scratch};
    j.is_toe = SB_NEW(scratch, bool, j.ends);
    j.joints =
        (sb_mz_joints){SB_NEW(arena, uint32_t, j.ends), SB_NEW(arena, double, j.ends), SB_NEW(arena, uint32_t, count)};
    for (uint32_t end = 0; end < j.ends; end++) {
        bool is_track = j.pieces[end / 2].carries & SB_TRAFFIC_CARRIES_TRAINS;
        j.joints.links[end] = j.joints.steps[end / 2] = SB_NONE;
        j.joints.cuts[end] = !is_track || j.pieces[end / 2].course.length_m <= 0;
        others += !is_track;
    }
    for (uint32_t i = 0; i < railway->way.count; i++)
        j.joints.steps[railway->way.at[i].entry / 2] = i;
    if (others)
        SB_RAILWAY_LOSE(railway, SB_DIAG_DROPPED, railway->site.name, "roads", "roads and rivers are only scenery");
    link_ends(&j);
    add_switches(&j);
    part_strangers(&j);
    sb_arena_free(scratch);
    return j.joints;
}
