#include "formats/railway/way.h"

#include "base/number.h"

#define LONG_TRAIN_M 250.0

static const sb_traffic_segment *segment_of(const sb_railway *railway, uint32_t end) {
    return &railway->network.segments.at[end / 2];
}

static double length_of(const sb_railway *railway, uint32_t end) {
    return segment_of(railway, end)->course.length_m;
}

static bool carries_trains(const sb_railway *railway, uint32_t end) {
    return end != SB_NONE && segment_of(railway, end)->carries & SB_TRAFFIC_CARRIES_TRAINS;
}

// ---- Places

sb_traffic_course sb_course_reversed(const sb_traffic_course *course) {
    return (sb_traffic_course){.ends = {course->ends[1], course->ends[0]},
                               .controls = {course->controls[1], course->controls[0]},
                               .roll_rad = {-course->roll_rad[1], -course->roll_rad[0]},
                               .length_m = course->length_m};
}

sb_traffic_course sb_course_from(const sb_traffic_data *network, uint32_t entry) {
    const sb_traffic_course *own = &network->segments.at[entry / 2].course;
    return entry & 1 ? sb_course_reversed(own) : *own;
}

double sb_way_end_m(const sb_railway *railway) {
    return SB_LAST(railway->way).from_m + length_of(railway, SB_LAST(railway->way).entry);
}

uint32_t sb_way_step_at(const sb_way *way, double position_m) {
    uint32_t low = 0, high = way->count;
    while (high - low > 1) {
        uint32_t middle = low + (high - low) / 2;
        *(way->at[middle].from_m <= position_m ? &low : &high) = middle;
    }
    return low;
}

sb_traffic_point sb_way_point(const sb_railway *railway, double position_m) {
    const sb_way_step *step = &railway->way.at[sb_way_step_at(&railway->way, position_m)];
    sb_traffic_course course = sb_course_from(&railway->network, step->entry);
    return sb_traffic_course_along(&course, position_m - step->from_m);
}

typedef struct search {
    const sb_chain *chain;
    sb_vec3 place;
    uint32_t best;
    double best_m;
} search;

static double gap_to(const search *s, uint32_t point) {
    return sb_length(sb_sub(s->chain->points.at[point], s->place));
}

// No point of a run lies further from its middle one than half the run's length, so most runs need not be entered.
static void search_run(search *s, uint32_t first, uint32_t end) {
    if (first == end)
        return;
    uint32_t middle = first + (end - first) / 2;
    double gap_m = gap_to(s, middle);
    if (gap_m < s->best_m) {
        s->best = middle;
        s->best_m = gap_m;
    }
    if (!(gap_m - (middle - first) * s->chain->spacing_m < s->best_m))
        return;
    bool first_is_nearer = gap_to(s, first) < gap_to(s, end - 1);
    search_run(s, first_is_nearer ? first : middle + 1, first_is_nearer ? middle : end);
    search_run(s, first_is_nearer ? middle + 1 : first, first_is_nearer ? end : middle);
}

uint32_t sb_chain_nearest(const sb_chain *chain, uint32_t first, uint32_t last, sb_vec3 place) {
    search s = {.chain = chain, .place = place, .best = first, .best_m = INFINITY};
    search_run(&s, first, last + 1);
    return s.best;
}

double *sb_segment_limits(const sb_railway *railway) {
    double *limits = SB_NEW(railway->arena, double, railway->network.segments.count);
    for (uint32_t i = 0; i < railway->network.segments.count; i++)
        limits[i] = SB_NO_LIMIT;
    SB_EACH (const sb_traffic_sign, sign, railway->network.signs)
        if (sign->kind == SB_SIGN_LIMIT && sign->speed_m_s >= 0)
            limits[sign->segment] = sign->speed_m_s;
    return limits;
}

// ---- Following the switches

// The way of a switch that is set at the start.
static uint32_t way_set(const sb_railway *railway, const sb_traffic_switch *fork) {
    return fork->ways.at[(uint32_t)sb_clamp(sb_instance_get(railway->start, fork->state), 0, fork->ways.count - 1)];
}

// The switch that has this end as a way, or NULL.
static const sb_traffic_switch *switch_at(const sb_railway *railway, uint32_t end) {
    uint32_t fork = segment_of(railway, end)->switches[end & 1];
    return fork == SB_NONE ? NULL : &railway->network.switches.at[fork];
}

// The end by which a train goes on from the segment that it entered by `entry`, or SB_NONE.
static uint32_t entry_after(const sb_railway *railway, uint32_t entry) {
    uint32_t next = segment_of(railway, entry)->next[!(entry & 1)];
    const sb_traffic_switch *fork = next == SB_NONE ? NULL : switch_at(railway, next);
    next = fork ? way_set(railway, fork) : next;
    return carries_trains(railway, next) ? next : SB_NONE;
}

// Adds what lies ahead, up to so many metres, a free end, or a segment that is `used`.
static void go_on(const sb_railway *railway, uint32_t entry, double most_m, bool *used, sb_indices *entries) {
    while (most_m > 0 && (entry = entry_after(railway, entry)) != SB_NONE && !used[entry / 2]) {
        used[entry / 2] = true;
        SB_PUSH(railway->arena, entries, entry);
        most_m -= length_of(railway, entry);
    }
}

// A segment with no length, such as the one that a path network's train starts on, has no direction either.
static void add_step(sb_railway *railway, uint32_t entry) {
    double from_m = railway->way.count ? sb_way_end_m(railway) : 0;
    if (length_of(railway, entry) > 0)
        SB_PUSH(railway->arena, &railway->way, (sb_way_step){.entry = entry, .from_m = from_m});
}

// The start is `along_m` into the first of the entries. The track behind it may come again at the end, as on a ring.
static void lay_way(sb_railway *railway, const sb_indices *entries, double along_m) {
    bool *used = SB_NEW(railway->arena, bool, railway->network.segments.count);
    sb_indices behind = {0};
    used[entries->at[0] / 2] = true;
    go_on(railway, entries->at[0] ^ 1, LONG_TRAIN_M - along_m, used, &behind);
    for (uint32_t i = behind.count; i--;)
        add_step(railway, behind.at[i] ^ 1);
    railway->start_m = (railway->way.count ? sb_way_end_m(railway) : 0) + along_m;
    SB_EACH (const uint32_t, entry, *entries)
        add_step(railway, *entry);
}

void sb_way_follow_line(sb_railway *railway, double from_m) {
    railway->block_m = fmax(length_of(railway, 0), 0);
    for (uint32_t entry = 0; entry == 2 * railway->way.count; entry = segment_of(railway, entry)->next[1]) {
        sb_way_step step = {.entry = entry, .from_m = from_m + railway->way.count * railway->block_m};
        SB_PUSH(railway->arena, &railway->way, step);
    }
}

void sb_way_lead_in(sb_railway *railway, double behind_m) {
    const sb_way_step first = railway->way.at[0];
    double lack_m = behind_m - (railway->start_m - first.from_m);
    sb_traffic_point point = sb_way_point(railway, first.from_m);
    if (lack_m <= 0)
        return;
    sb_traffic_segment lead = {
        .course = {.ends = {sb_sub(point.position, sb_scale(point.forward, lack_m)), point.position},
                   .roll_rad = {0, point.roll_rad},
                   .length_m = lack_m},
        .next = {SB_NONE, first.entry},
        .carries = SB_TRAFFIC_CARRIES_TRAINS,
        .width_m = segment_of(railway, first.entry)->width_m,
        .switches = {SB_NONE, SB_NONE},
    };
    uint32_t segment = SB_PUSH(railway->arena, &railway->network.segments, lead);
    railway->network.segments.at[first.entry / 2].next[first.entry & 1] = 2 * segment + 1;
    SB_PUSH(railway->arena, &railway->way, first);
    memmove(railway->way.at + 1, railway->way.at, (railway->way.count - 1) * sizeof first);
    railway->way.at[0] = (sb_way_step){.entry = 2 * segment, .from_m = first.from_m - lack_m};
}

// ---- The way ahead

static sb_indices entries_ahead(const sb_railway *railway, uint32_t entry) {
    bool *used = SB_NEW(railway->arena, bool, railway->network.segments.count);
    sb_indices entries = {0};
    used[entry / 2] = true;
    SB_PUSH(railway->arena, &entries, entry);
    go_on(railway, entry, INFINITY, used, &entries);
    return entries;
}

// With no train, the way is the longest that begins at a free end. Of ways that run into one another, only the first is
// followed to its end, so that the search takes one pass.
static uint32_t entry_of_longest(const sb_railway *railway) {
    uint32_t ends = 2 * railway->network.segments.count, best = SB_NONE;
    bool *seen = SB_NEW(railway->arena, bool, ends);
    double best_m = 0;
    for (int from_free_end = 1; from_free_end >= 0; from_free_end--) {
        for (uint32_t first = 0; first < ends; first++) {
            if (!carries_trains(railway, first) || (from_free_end && entry_after(railway, first ^ 1) != SB_NONE))
                continue;
            double length_m = 0;
            for (uint32_t entry = first; entry != SB_NONE && !seen[entry]; entry = entry_after(railway, entry)) {
                seen[entry] = true;
                length_m += length_of(railway, entry);
            }
            if (length_m > best_m + SB_TRAFFIC_JOIN_TOLERANCE_M) {
                best = first;
                best_m = length_m;
            }
        }
    }
    return best;
}

// Where the first train stands, even if its vehicles could not be read. The segment is SB_NONE if there is no train.
static sb_traffic_sign find_start(sb_railway *railway) {
    sb_traffic_sign start = {.segment = SB_NONE};
    SB_EACH (const sb_traffic_sign, sign, railway->network.signs)
        if (sign->kind == SB_SIGN_START && start.segment == SB_NONE && carries_trains(railway, 2 * sign->segment))
            start = *sign;
    for (uint32_t i = 0; i < railway->network.trains.count && railway->own_train == SB_NONE; i++) {
        const sb_traffic_train *train = &railway->network.trains.at[i];
        if (start.segment == SB_NONE && carries_trains(railway, 2 * train->segment))
            start = (sb_traffic_sign){.segment = train->segment, .along_m = train->along_m};
        railway->own_train = train->segment == start.segment ? i : SB_NONE;
    }
    return start;
}

// ---- A named way

// A place that the way must pass: the segments that have the name.
typedef struct waypoint {
    sb_str name;
    bool *segments;
} waypoint;

// `X Z` is the segment with an end nearest to that point.
static bool mark_nearest(const sb_railway *railway, waypoint *point) {
    sb_str z_text = point->name, x_text;
    double x, z, best_m = INFINITY;
    if (!sb_str_cut(&z_text, ' ', &x_text) || !sb_number_parse(x_text, &x) || !sb_number_parse(z_text, &z))
        return false;
    uint32_t best = SB_NONE;
    for (uint32_t end = 0; end < 2 * railway->network.segments.count; end++) {
        sb_vec3 at = segment_of(railway, end)->course.ends[end & 1];
        if (carries_trains(railway, end) && length_of(railway, end) > 0 && hypot(at.x - x, at.z - z) < best_m) {
            best = end / 2;
            best_m = hypot(at.x - x, at.z - z);
        }
    }
    return best != SB_NONE && (point->segments[best] = true);
}

static bool find_waypoint(const sb_railway *railway, sb_arena *arena, sb_str name, waypoint *point) {
    *point = (waypoint){sb_str_trim(name), SB_NEW(arena, bool, railway->network.segments.count)};
    sb_suggestion likely = {0};
    bool found = false;
    SB_EACH (const sb_traffic_sign, sign, railway->network.signs) {
        if (!sign->name || !carries_trains(railway, 2 * sign->segment))
            continue;
        sb_suggest(&likely, point->name, sign->name);
        if (sb_str_is_nocase(point->name, sign->name))
            found = point->segments[sign->segment] = true;
    }
    return found || mark_nearest(railway, point) ||
           sb_fail(railway->exporter->diags, SB_DIAG_UNKNOWN_NAME, SB_NOWHERE,
                   "the option 'path' has '%.*s', which is no track, station, point or line%s", SB_FMT(point->name),
                   likely.word ? sb_sprintf(arena, "; did you mean '%s'?", likely.word) : "");
}

typedef struct visited {
    uint32_t entry;
    uint32_t passed; // how many waypoints lie on the way here
    uint32_t before; // the visit that led here, or SB_NONE
} visited;

// A breadth-first search over the entries, once for each number of waypoints that have been passed. It throws one more
// switch only when all other ways have ended, and so keeps to the main line.
typedef struct pathfinder {
    sb_arena *arena;
    uint32_t ends;
    SB_ARRAY(waypoint) points;
    SB_ARRAY(visited) visits, over_thrown_switches;
    sb_map known;
} pathfinder;

static void visit(pathfinder *p, uint32_t entry, uint32_t passed, uint32_t before) {
    while (passed < p->points.count && p->points.at[passed].segments[entry / 2])
        passed++;
    const uint32_t key[] = {entry, passed};
    uint32_t *known = sb_map_slot(&p->known, SB_KEY(key));
    if (*known == SB_NONE)
        *known = SB_PUSH(p->arena, &p->visits, (visited){entry, passed, before});
}

static void visit_next(const sb_railway *railway, pathfinder *p, uint32_t index) {
    const visited at = p->visits.at[index];
    uint32_t next = segment_of(railway, at.entry)->next[!(at.entry & 1)], set = entry_after(railway, at.entry);
    const sb_traffic_switch *fork = carries_trains(railway, next) ? switch_at(railway, next) : NULL;
    if (set != SB_NONE)
        visit(p, set, at.passed, index);
    for (uint32_t way = 0; fork && way < fork->ways.count; way++)
        if (fork->ways.at[way] != set)
            SB_PUSH(p->arena, &p->over_thrown_switches, (visited){fork->ways.at[way], at.passed, index});
    if (index + 1 < p->visits.count)
        return;
    SB_EACH (const visited, thrown, p->over_thrown_switches)
        visit(p, thrown->entry, thrown->passed, thrown->before);
    p->over_thrown_switches.count = 0;
}

// Returns the visit that passes the last waypoint; or else the first that gets furthest.
static uint32_t search_path(const sb_railway *railway, pathfinder *p) {
    for (uint32_t entry = 0; entry < p->ends; entry++)
        if (p->points.at[0].segments[entry / 2])
            visit(p, entry, 0, SB_NONE);
    uint32_t best = 0;
    for (uint32_t i = 0; i < p->visits.count && p->visits.at[best].passed < p->points.count; i++) {
        best = p->visits.at[i].passed > p->visits.at[best].passed ? i : best;
        visit_next(railway, p, i);
    }
    return best;
}

static sb_indices entries_to(const sb_railway *railway, const pathfinder *p, uint32_t last) {
    sb_indices entries = {0};
    uint32_t count = 0;
    for (uint32_t at = last; at != SB_NONE; at = p->visits.at[at].before)
        count++;
    uint32_t *entry = SB_EXTEND(railway->arena, &entries, count) + count;
    for (uint32_t at = last; at != SB_NONE; at = p->visits.at[at].before)
        *--entry = p->visits.at[at].entry;
    return entries;
}

// One name alone gives the way ahead from there.
static bool take_named_way(sb_railway *railway, const char *path) {
    sb_arena *scratch = sb_arena_child(railway->arena);
    pathfinder p = {.arena = scratch, .ends = 2 * railway->network.segments.count, .known.arena = scratch};
    sb_str rest = sb_str_of(path), name;
    do {
        sb_str_cut(&rest, ',', &name);
        if (!find_waypoint(railway, scratch, name, SB_EXTEND(scratch, &p.points, 1)))
            return false;
    } while (rest.size);
    uint32_t last = search_path(railway, &p), passed = p.visits.at[last].passed;
    if (passed < p.points.count)
        return sb_fail(railway->exporter->diags, SB_DIAG_BAD_VALUE, SB_NOWHERE,
                       "no way leads on from '%.*s' to '%.*s' without reversing", SB_FMT(p.points.at[passed - 1].name),
                       SB_FMT(p.points.at[passed].name));
    sb_indices entries =
        p.points.count > 1 ? entries_to(railway, &p, last) : entries_ahead(railway, p.visits.at[last].entry);
    lay_way(railway, &entries, 0);
    sb_arena_free(scratch);
    return true;
}

bool sb_way_choose(sb_railway *railway) {
    sb_traffic_sign start = find_start(railway);
    if (railway->path)
        return take_named_way(railway, railway->path);
    uint32_t entry = start.segment != SB_NONE ? 2 * start.segment : entry_of_longest(railway);
    if (entry != SB_NONE) {
        sb_indices entries = entries_ahead(railway, entry);
        lay_way(railway, &entries, sb_clamp(start.along_m, 0, length_of(railway, entry)));
    }
    return true;
}

// ---- A longer way

static bool names_another(const sb_railway *railway, const char *name, uint32_t segment) {
    SB_EACH (const sb_traffic_sign, sign, railway->network.signs)
        if (sign->name && sign->segment != segment && sb_str_is_nocase(sb_str_of(name), sign->name))
            return true;
    return false;
}

// What the option `path` takes for the segment of this end, and for no other.
static const char *name_of(const sb_railway *railway, uint32_t end) {
    const char *name = NULL;
    SB_EACH (const sb_traffic_sign, sign, railway->network.signs)
        name = sign->kind == SB_SIGN_NAME && sign->segment == end / 2 ? sign->name : name;
    if (name && !strpbrk(name, ",'") && !names_another(railway, name, end / 2))
        return name;
    sb_vec3 at = segment_of(railway, end)->course.ends[end & 1];
    return sb_sprintf(railway->arena, "%s %s", sb_number_text(rint(at.x) + 0.0).at,
                      sb_number_text(rint(at.z) + 0.0).at);
}

typedef struct stretch {
    uint32_t first, middle, last; // the end by which it is entered, one half way, and the one by which it is left
    double length_m;
} stretch;

static stretch longest_from(const sb_railway *railway, uint32_t entry) {
    sb_arena *scratch = sb_arena_child(railway->arena);
    pathfinder p = {.arena = scratch, .ends = 2 * railway->network.segments.count, .known.arena = scratch};
    SB_PUSH(scratch, &p.points, (waypoint){.segments = SB_NEW(scratch, bool, p.ends)}); // which is never passed
    visit(&p, entry, 0, SB_NONE);
    search_path(railway, &p);
    double *lengths_m = SB_NEW(scratch, double, p.visits.count);
    uint32_t last = 0;
    for (uint32_t i = 0; i < p.visits.count; i++) {
        lengths_m[i] = (i ? lengths_m[p.visits.at[i].before] : 0) + length_of(railway, p.visits.at[i].entry);
        last = lengths_m[i] > lengths_m[last] ? i : last;
    }
    uint32_t middle = last;
    while (middle && lengths_m[middle] > lengths_m[last] / 2)
        middle = p.visits.at[middle].before;
    stretch longest = {entry, p.visits.at[middle].entry, p.visits.at[last].entry ^ 1, lengths_m[last]};
    sb_arena_free(scratch);
    return longest;
}

// A train may have to shunt before it can take the line, so the ways back from the furthest ends are tried too.
const char *sb_way_longer_path(const sb_railway *railway, double *length_m) {
    if (railway->path || !railway->way.count || railway->block_m > 0)
        return NULL;
    uint32_t start = railway->way.at[sb_way_step_at(&railway->way, railway->start_m)].entry;
    const stretch ahead = longest_from(railway, start), behind = longest_from(railway, start ^ 1);
    const stretch others[] = {longest_from(railway, ahead.last), longest_from(railway, behind.last)};
    stretch best = behind.length_m > ahead.length_m ? behind : ahead;
    for (size_t i = 0; i < SB_COUNT(others); i++)
        best = others[i].length_m > 2 * best.length_m ? others[i] : best;
    *length_m = best.length_m;
    if (best.length_m <= 2 * (sb_way_end_m(railway) - railway->start_m))
        return NULL;
    const char *first = name_of(railway, best.first), *last = name_of(railway, best.last);
    bool is_loop = entry_after(railway, best.last ^ 1) != SB_NONE; // so a shorter way may join its ends
    return is_loop ? sb_sprintf(railway->arena, "%s,%s,%s", first, name_of(railway, best.middle), last)
                   : sb_sprintf(railway->arena, "%s,%s", first, last);
}
